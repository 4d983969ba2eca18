import json

from support import ROOT, tensorparity

MODELS = ("bert", "gpt2", "llama", "resnet", "vit")


def test_five_models_are_replayed_and_pytorch_agrees_with_itself(tmp_path):
    script = ROOT / "examples" / "train_step.py"
    done = tensorparity("audit", script, "--targets=torch-cpu", "--json=a.json", "--", *MODELS, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    calls = json.loads((tmp_path / "a.json").read_text())["calls"]
    for model in MODELS:
        own = [call["replayed"] > 0 for call in calls if f"modeling_{model}.py" in call["file"]]
        assert sum(own) >= 0.95 * len(own) > 10
    assert sum(call["replayed"] > 0 for call in calls) >= 0.95 * len(calls)
