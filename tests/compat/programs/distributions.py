import torch
from support_programs import gradients, values
from torch import distributions as D
from torch.distributions.kl import kl_divergence
from torch.distributions.normal import Normal


def parameters(*shape):
    """A location and a positive scale."""
    return values(*shape).requires_grad_(), (values(*shape).abs() + 0.5).requires_grad_()


def described(p, q, value, inputs):
    log_prob, divergence = p.log_prob(value), kl_divergence(p, q)
    wider = p.expand((2, *p.batch_shape))
    shapes = p.batch_shape, p.event_shape, wider.log_prob(value).shape, p.has_rsample
    slopes = gradients(log_prob + divergence, *inputs)
    return log_prob, divergence, slopes, p.entropy(), p.mean, p.variance, shapes


def check_distributions_of_a_location_and_a_scale():
    found = []
    for kind in (Normal, D.Laplace, D.LogNormal):
        loc, scale = parameters(3)
        p, value = kind(loc, scale), values(3).abs()
        found += [described(p, kind(0.5, 2.0), value, [loc, scale]), p.cdf(value), p.icdf(p.cdf(value))]
    gumbel = D.Gumbel(*parameters(3))
    return found, gumbel.log_prob(value), gumbel.cdf(value), gumbel.entropy(), gumbel.mean, gumbel.stddev


def check_uniform_and_exponential():
    low, width = parameters(3)
    uniform = described(D.Uniform(low, low + width), D.Uniform(-9.0, 9.0), low.detach() + 0.1, [low, width])
    return uniform, described(D.Exponential(width), D.Exponential(2.0), values(3).abs(), [width])


def check_outcomes_by_logits_and_by_probabilities():
    logits, weights = parameters(3, 4)
    masked = logits.masked_fill(torch.tensor([False, True, False, False]), -torch.inf)
    index = torch.tensor([0, 2, 3])
    one_hot = torch.eye(4)[index]
    first, second = D.OneHotCategorical(weights), D.OneHotCategorical(logits=logits)
    coins = D.Bernoulli(logits=logits), D.Bernoulli(weights / 9)
    return (
        described(D.Categorical(logits=logits), D.Categorical(weights), index, [logits, weights]),
        gradients(D.Categorical(logits=masked).entropy(), logits),
        kl_divergence(D.Categorical(weights), D.Categorical(logits=masked)),
        described(first, second, one_hot, [logits, weights]),
        described(*coins, one_hot, [logits, weights]),
        D.Categorical(weights).enumerate_support(),
    )


def check_gamma_beta_and_dirichlet():
    (_, a), (_, b) = parameters(3), parameters(3)
    share = torch.tensor([0.2, 0.5, 0.3])
    pairs = (D.Gamma(a, b), D.Gamma(b, a)), (D.Beta(a, b), D.Beta(2.0, 3.0)), (D.Dirichlet(a), D.Dirichlet(b))
    return [described(p, q, share, [a, b]) for p, q in pairs]


def check_vectors():
    (loc, scale), root = parameters(2, 3), (values(3, 3).tril(-1) / 2 + torch.eye(3)).requires_grad_()
    p = D.MultivariateNormal(loc, root @ root.T)
    q = D.MultivariateNormal(torch.zeros(3), scale_tril=torch.diag_embed(scale))
    diagonal = [D.Independent(Normal(loc * factor, scale), 1) for factor in (1, 2)]
    return (
        described(p, q, values(2, 3), [loc, scale, root]),
        D.MultivariateNormal(loc, precision_matrix=p.precision_matrix).scale_tril,
        described(*diagonal, values(2, 3), [loc, scale]),
    )


def check_transforms():
    loc, scale = parameters(3)
    found = []
    for transform in (D.TanhTransform(), D.transforms.SigmoidTransform()):
        p = D.TransformedDistribution(Normal(loc, scale), [transform, D.AffineTransform(1.0, -2.0)])
        value = torch.tensor([-0.5, 0.1, 0.8])
        found += [p.log_prob(value), gradients(p.log_prob(value), loc, scale), p.cdf(value)]
    remembering = D.TanhTransform(cache_size=1)
    saturated = remembering(loc * 30)
    return found, D.TransformedDistribution(Normal(loc, scale), remembering).log_prob(saturated)


def check_samples_have_their_mean_and_variance():
    """Within 6 standard errors."""
    torch.manual_seed(0)
    a, b, count = torch.tensor([0.4, 3.0]), torch.tensor([1.5, 0.7]), 4000
    kinds = [kind(a, b) for kind in (Normal, D.Laplace, D.Gumbel, D.Gamma, D.Beta)]
    kinds += [
        D.Uniform(a, a + b),
        D.Exponential(a),
        D.Dirichlet(a),
        D.OneHotCategorical(a),
        D.Bernoulli(a / 4),
    ]
    kinds += [D.MultivariateNormal(a, torch.tensor([[2.0, 0.9], [0.9, 1.0]]))]
    found = []
    for p in kinds:
        sample = p.sample((count,))
        for seen, right in ((sample, p.mean), ((sample - p.mean) ** 2, p.variance)):
            near = (seen.mean(0) - right).abs() < 6 * seen.std(0) / count**0.5
            found.append((type(p).__name__, sample.shape, sample.dtype, near))
    return found, D.Categorical(torch.eye(3)).sample((2,))


def check_the_gradient_of_gamma_samples():
    """Their mean is the concentration, so its slope is 1."""
    torch.manual_seed(0)
    concentration = torch.tensor([0.3, 2.0, 50.0], requires_grad=True)
    D.Gamma(concentration, 1.0).rsample((4000,)).mean(0).sum().backward()
    return (concentration.grad - 1).abs() < 0.15


def check_a_negative_scale_raises():
    Normal(values(3), -1.0)


def check_a_class_out_of_range_raises():
    D.Categorical(logits=values(3)).log_prob(torch.tensor(3))


def check_both_probs_and_logits_raises():
    D.Bernoulli(0.5, 0.0)
