"""Weight norm, spectral norm, parametrizations and the rest of `nn.utils`."""

import copy

from support_programs import gradients, values
from torch import nn
from torch.nn.utils import parametrizations, parametrize


def filled(layer):
    layer.load_state_dict({key: values(*value.shape) for key, value in layer.state_dict().items()})
    return layer


def used(layer):
    output = layer(values(2, 3))
    return output, gradients(output, *layer.parameters()), copy.deepcopy(layer.state_dict())


def check_weight_norm():
    layers = [nn.utils.weight_norm(filled(nn.Linear(3, 2)), dim=dim) for dim in (0, None)]
    found = [(copy.deepcopy(layer.state_dict()), used(filled(layer))) for layer in layers]
    return found, nn.utils.remove_weight_norm(layers[0]).state_dict()


def check_spectral_norm():
    layer = filled(nn.utils.spectral_norm(nn.Linear(3, 2), n_power_iterations=2))
    transposed = nn.utils.spectral_norm(nn.ConvTranspose1d(2, 3, 2))
    found = used(layer), used(layer.eval()), tuple(transposed.weight_u.shape)
    return found, nn.utils.remove_spectral_norm(layer).state_dict()


def check_parametrized_norms():
    by_length = parametrizations.weight_norm(nn.Linear(3, 2))
    by_length.load_state_dict(dict(weight_g=values(2, 1), weight_v=values(2, 3), bias=values(2)))
    by_spectrum = filled(parametrizations.spectral_norm(nn.Linear(3, 2)))
    found = used(by_length), used(by_spectrum), repr(by_spectrum), used(copy.deepcopy(by_length))
    return found, parametrize.remove_parametrizations(by_length, "weight").state_dict(), repr(by_length)


class Tripled(nn.Module):
    def forward(self, x):
        return x * 3.0

    def right_inverse(self, x):
        return x / 3.0


def check_own_parametrizations():
    layer = filled(nn.Linear(3, 2))
    weight = layer.weight
    for name in ("weight", "weight", "bias"):
        parametrize.register_parametrization(layer, name, Tripled())
    layer.bias = values(2)
    with parametrize.cached():
        found = used(layer), layer.weight is layer.weight
    parametrize.remove_parametrizations(layer, "weight", leave_parametrized=False)
    return found, layer.weight is weight, layer.state_dict(), parametrize.is_parametrized(layer, "bias")


def check_parameters_as_a_vector():
    layer = nn.Linear(3, 2)
    nn.utils.vector_to_parameters(values(8), layer.parameters())
    return nn.utils.parameters_to_vector(layer.parameters()), layer.weight


def check_fusing_a_batch_norm():
    norm = filled(nn.BatchNorm1d(2)).eval()
    norm.running_var.abs_()
    return nn.utils.fuse_conv_bn_eval(filled(nn.Conv1d(3, 2, 1, bias=False)).eval(), norm).state_dict()
