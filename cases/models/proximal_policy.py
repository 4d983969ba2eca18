"""Reinforcement learning: a clipped policy gradient, with masked actions and estimated advantages."""

import numpy as np
import torch
import torch.nn as nn
import torch.optim as optim
from torch.distributions.categorical import Categorical


def layer_init(layer, std=2**0.5):
    torch.nn.init.orthogonal_(layer.weight, std)
    torch.nn.init.constant_(layer.bias, 0.0)
    return layer


class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(layer_init(nn.Linear(4, 8)), nn.Tanh())
        self.actor = layer_init(nn.Linear(8, 3), std=0.01)
        self.critic = layer_init(nn.Linear(8, 1), std=1.0)

    def forward(self, x):
        hidden = self.body(x)
        return self.actor(hidden), self.critic(hidden).flatten()


@torch.no_grad()
def estimate_advantages(rewards, values, dones, gamma=0.99, smoothing=0.95):
    advantages, last = torch.zeros_like(rewards), 0
    for t in reversed(range(len(rewards))):
        alive = 1.0 - dones[t].float()
        following = values[t + 1] if t + 1 < len(rewards) else 0.0
        delta = rewards[t] + gamma * following * alive - values[t]
        advantages[t] = last = delta + gamma * smoothing * alive * last
    return advantages


def build():
    return Agent()


def make_batch(random):
    actions = random.randint(0, 3, 6)
    allowed = (random.rand(6, 3) < 0.7) | (np.arange(3) == actions[:, None])
    old_log_probs = np.log(random.uniform(0.2, 0.6, 6))
    return random.randn(6, 4), actions, allowed, old_log_probs, random.randn(6), random.rand(6) < 0.3


def train(agent, batches):
    optimizer = optim.Adam(agent.parameters(), lr=0.02, eps=1e-5)
    for update, (obs, actions, allowed, old_log_probs, rewards, dones) in enumerate(batches):
        optimizer.param_groups[0]["lr"] = 0.02 * (1.0 - update / 4)
        logits, values = agent(obs)
        policy = Categorical(logits=logits.masked_fill(~allowed, -torch.inf))
        advantages = estimate_advantages(rewards, values, dones)
        returns = advantages + values.detach()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        ratio = (policy.log_prob(actions) - old_log_probs).exp()
        policy_loss = torch.max(-advantages * ratio, -advantages * torch.clamp(ratio, 0.8, 1.2)).mean()
        loss = policy_loss - 0.01 * policy.entropy().mean() + 0.25 * ((values - returns) ** 2).mean()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
        optimizer.step()
        yield {"probs": policy.probs, "advantages": advantages, "loss": loss}
