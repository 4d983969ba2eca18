#!/usr/bin/env bash
# Stands in for the Python that Jittor starts for each kernel, as
#   PYTHON asm_tuner.py --cc_path=CC SOURCE FLAGS... -o OUTPUT
# and answers from a store that all workers share. fast_compile.py sets the three variables.
store=$TENSORPARITY_KERNEL_STORE desk=$TENSORPARITY_KERNEL_DESK python=$TENSORPARITY_KERNEL_PYTHON
[[ $1 == */asm_tuner.py && $3 == *.cc ]] || exec "$python" "$@"
source=$3 output=${!#} flags=("${@:4:$#-5}")

IFS= read -rd '' text <"$source"
key=$(sha256sum <<<"${flags[*]} ${text//"$desk"/}")
entry=$store/${key:0:40}

# A kernel's file name ends in its checksum, so a damaged one is noticed and built again.
for kernel in "$entry"/*.so; do
    [[ -f $kernel ]] || continue
    sum=$(cksum <"$kernel")
    [[ $kernel == */"${sum// /-}".so ]] && ln -sf "$kernel" "$output" && exit 0
    rm -f "$kernel"
done
if [[ -s $entry/refused ]]; then
    cat "$entry/refused"
    exit 1
fi

printf . >>"$desk/compiled"
rm -f "$output"
# Jittor's pass over the assembly costs more than the compiler. Where all it would do is to make aligned stores
# bypass the cache, which changes no value, it is left out.
if [[ ${text//'@begin replace "vmova(.*,.*\(.*\))" "vmovnt'/} == *@begin* ]]; then
    log=$("$python" "$@" 2>&1)
else
    log=$("${2#--cc_path=}" "${@:3}" 2>&1)
fi
status=$?
[[ -n $log ]] && log=$(sed 's/\x1b\[[0-9;]*[mK]//g' <<<"$log")

mkdir -p "$entry"
if ((status == 0)); then
    sum=$(cksum <"$output")
    cp "$output" "$entry/.$$" && mv -f "$entry/.$$" "$entry/${sum// /-}.so" &&
        ln -sf "$entry/${sum// /-}.so" "$output"
    exit 0
fi
printf '%s\n' "$log"
# An error at a source line is Jittor's answer (an unsupported dtype). Anything else is the machine's.
[[ $log =~ :[0-9]+:[0-9]+:\ error: && ! $log =~ fatal\ error|internal\ compiler|No\ space ]] || exit 2
printf '%s\n' "$log" >"$entry/.$$" && mv -f "$entry/.$$" "$entry/refused"
exit 1
