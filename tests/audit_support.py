"""Runs `tensorparity audit` as a user would."""

import json
from dataclasses import dataclass

from support import tensorparity


@dataclass
class Audited:
    status: int
    text: str
    document: dict

    def verdict(self, api, framework="torch"):
        (call,) = self.calls(api)
        return call["targets"][f"{framework}-cpu"]

    def calls(self, api):
        return [call for call in self.document["calls"] if call["api"] == f"torch.{api}"]

    @property
    def unchecked(self):
        calls = self.document["calls"]
        return {call["api"] for call in calls if any(v["unchecked"] for v in call["targets"].values())}


def audit(folder, *arguments, targets="torch-cpu", **variables):
    done = tensorparity(
        "audit", "--json=audit.json", f"--targets={targets}", *arguments, cwd=folder, **variables
    )
    assert "fault of tensorparity's own" not in done.stdout, done.stdout
    return Audited(done.returncode, done.stdout, json.loads((folder / "audit.json").read_text()))
