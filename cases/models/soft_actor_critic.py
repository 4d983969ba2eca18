"""Reinforcement learning: a squashed Gaussian actor, twin critics, slow targets and a learned temperature."""

import itertools

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch import distributions as D


def mlp(sizes, activation=nn.ReLU):
    layers = []
    for size_in, size_out in itertools.pairwise(sizes):
        layers += [nn.Linear(size_in, size_out), activation()]
    return nn.Sequential(*layers[:-1])


class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.actor = mlp([3, 8, 4])
        for name in ("q1", "q2", "q1_target", "q2_target"):
            setattr(self, name, mlp([5, 8, 1]))
        self.log_alpha = nn.Parameter(torch.tensor(-1.0))

    def forward(self, obs, noise=0.0):
        mean, log_std = self.actor(obs).chunk(2, dim=-1)
        std = torch.clamp(log_std, -5, 0).exp()
        squash = D.TanhTransform(cache_size=1)
        action = squash(mean + std * noise)
        return action, D.TransformedDistribution(D.Normal(mean, std), [squash]).log_prob(action).sum(-1)


def values(critics, obs, action):
    return [critic(torch.cat([obs, action], dim=-1)).squeeze(-1) for critic in critics]


def descend(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def build():
    return Agent()


def make_batch(random):
    transition = random.randn(5, 3), random.uniform(-1, 1, (5, 2)), random.randn(5), random.randn(5, 3)
    return *transition, random.randn(5, 2)


def train(agent, batches):
    critics, targets = nn.ModuleList([agent.q1, agent.q2]), nn.ModuleList([agent.q1_target, agent.q2_target])
    targets.load_state_dict(critics.state_dict())
    critic_optimizer = torch.optim.Adam(itertools.chain(agent.q1.parameters(), agent.q2.parameters()), 0.02)
    actor_optimizer = torch.optim.Adam(agent.actor.parameters(), 0.02)
    alpha_optimizer = torch.optim.Adam([agent.log_alpha], 0.02)
    for obs, action, reward, next_obs, noise in batches:
        alpha = agent.log_alpha.exp().item()
        with torch.no_grad():
            next_action, next_log_prob = agent(next_obs, noise)
            backup = reward + 0.99 * (
                torch.min(*values(targets, next_obs, next_action)) - alpha * next_log_prob
            )
        critic_loss = sum(F.huber_loss(q, backup) for q in values(critics, obs, action))
        descend(critic_optimizer, critic_loss)
        new_action, log_prob = agent(obs, noise)
        actor_loss = (alpha * log_prob - torch.min(*values(critics, obs, new_action))).mean()
        descend(actor_optimizer, actor_loss)
        descend(alpha_optimizer, -(agent.log_alpha * (log_prob - 2).detach()).mean())
        for param, target in zip(critics.parameters(), targets.parameters(), strict=True):
            target.data.copy_(0.25 * param.data + 0.75 * target.data)
        yield {"log_prob": log_prob, "critic_loss": critic_loss, "actor_loss": actor_loss}
