"""Says whether a night's report may replace the published one. Without a GPU result it may not."""

import sys

from tensorparity import load_results

table = load_results(sys.argv[1])
on_gpu = table[table["target"].str.contains("-cuda")]
print(f"publish={str(table.attrs['complete'] and on_gpu['examples'].any()).lower()}")
