"""A view is replayed in a layout like its own."""

from bridge.isolation import isolated
from hypothesis import given, settings
from hypothesis import strategies as st


@isolated("torch")
def test_a_layout_is_built_again():
    import torch

    from tensorparity.audit.recording.layouts import layout_of
    from tensorparity.audit.runtime import laid_out

    @settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.data())
    def check(shape, data):
        whole = torch.arange(float(torch.Size(shape).numel())).view(shape)
        cuts = [
            slice(data.draw(st.integers(0, size - 1)), None, data.draw(st.integers(1, 2))) for size in shape
        ]
        view = whole[tuple(cuts)].permute(data.draw(st.permutations(range(len(shape)))))
        view = view.expand([data.draw(st.sampled_from([1, 3])) if size == 1 else size for size in view.shape])
        layout = layout_of(view)
        rebuilt = laid_out(torch, view.contiguous(), *layout) if layout else view.clone()
        assert torch.equal(rebuilt, view)
        assert rebuilt.is_contiguous() == view.is_contiguous()
        assert layout_of(rebuilt) == layout

    check()
