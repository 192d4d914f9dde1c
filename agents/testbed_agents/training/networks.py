"""The networks. Each takes one state or a batch of them, padded with rows of zeros."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, softplus

NEVER = -1e9
"""The value of a row that is no choice."""
_MOST = 1e7


def squashed(state: Tensor) -> Tensor:
    """Features are ratios with long tails. Negative ones count as 0."""
    return torch.log1p(state.clamp(0.0, _MOST))


def dueling(value: Tensor, advantages: Tensor, real: Tensor, chances: Tensor | None = None) -> Tensor:
    """DSSO eq. 22, over the rows that are choices. The mean is weighted by `chances`, if given."""
    mean = (advantages * (on_simplex(real) if chances is None else chances)).sum(-1, keepdim=True)
    return (advantages + (value - mean)).masked_fill_(real.logical_not(), NEVER)


def on_simplex(weights: Tensor) -> Tensor:
    return weights / weights.sum(-1, keepdim=True)


class Shared(nn.Module):
    """Two layers applied to each choice alike. The second also sees the largest activations over all choices."""

    def __init__(self, task_columns: int, columns: int, width: int) -> None:
        super().__init__()
        self.task, self.first = nn.Linear(task_columns, width), nn.Linear(columns, width, bias=False)
        self.others, self.second = nn.Linear(width, width), nn.Linear(width, width, bias=False)

    def forward(self, task: Tensor, choices: Tensor, real: Tensor) -> Tensor:
        if choices.dim() == 2:  # a lone state has no padding, and ONNX Runtime makes one step of this
            hidden = torch.relu(linear(choices, self.first.weight, self.task(task)))
        else:
            hidden = torch.relu(self.first(choices) + self.task(task)) * real
        context = self.others(hidden.amax(-2, keepdim=True))
        return torch.relu(self.second(hidden) + context)


class Dense(nn.Module):
    """Two hidden layers with ReLU. It computes in its parameters' type, and takes and gives float32."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(inputs, width), nn.Linear(width, width)
        self.last = nn.Linear(width, outputs)
        # Looking a parameter up in a module takes as long as a small operation on it.
        self._layers = [(layer.weight, layer.bias) for layer in (self.first, self.second, self.last)]

    def forward(self, inputs: Tensor) -> Tensor:
        first, second, last = self._layers
        hidden = linear(inputs.type_as(first[0]), *first).relu_()
        return linear(linear(hidden, *second).relu_(), *last).float()


class SharedQ(nn.Module):
    """Minus a choice's estimated cost (column 1), plus a learned value and advantage for all that it leaves out.

    Advantages are centred on what exploration would choose. Then they learn only from close calls that went both
    ways, and cannot credit a choice for the good states in which it happens to be made.
    """

    _SCALE = 0.1
    """Close calls differ by about 0.01, which is less than one step of Adam would move an unscaled output."""

    def __init__(self, columns: int, width: int, temperature: float) -> None:
        super().__init__()
        self.temperature = max(temperature, 1e-6)
        self.shared, self.advantage = Shared(columns, columns, width), nn.Linear(width, 1, bias=False)
        self.value = Dense(3 * columns, 2 * width, 1)
        nn.init.zeros_(self.advantage.weight)

    def forward(self, state: Tensor) -> Tensor:
        features, real, costs = squashed(state), state[..., 1:, :1], state[..., 1:, 1]
        task, choices = features[..., :1, :], features[..., 1:, :]
        advantages: Tensor = (self._SCALE * self.advantage(self.shared(task, choices, real))).squeeze(-1)
        if torch.onnx.is_in_onnx_export():  # the value and the mean are the same for every choice
            return advantages - costs
        real = real.squeeze(-1)
        chances = torch.softmax(torch.where(real > 0, advantages.detach() - costs, NEVER) / self.temperature, -1)
        summaries = torch.stack([chances, on_simplex(real)], -2) @ choices
        value = self.value(torch.cat([task, summaries], -2).flatten(-2))
        return dueling(value, advantages, real, chances) - costs


class PaperQ(nn.Module):
    def __init__(self, rows: int, columns: int, width: int) -> None:
        super().__init__()
        self.dense = Dense(rows * columns, width, rows)

    def forward(self, state: Tensor) -> Tensor:
        outputs = self.dense(state.flatten(-2))
        value, advantages = outputs.split_with_sizes([1, state.shape[-2] - 1], -1)
        return dueling(value, advantages, state[..., 1:, 0])


class Actor(nn.Module):
    """`forward` gives the ratios to use in a run."""

    def sample(self, state: Tensor) -> Tensor:
        """The ratios to use in training."""
        ratios: Tensor = self(state)
        return ratios

    def perturbed(self, ratios: Tensor, noise: Tensor, state: Tensor) -> Tensor:
        raise NotImplementedError


def _by_hope(outputs: Tensor, hopeless: Tensor) -> Tensor:
    """Hopeless tasks want the opposite of the others, and with one output for both they never learn it."""
    usual, other = outputs.unbind(-1)
    return torch.where(hopeless > 0.5, other, usual)


class SharedActor(Actor):
    """Ratios in proportion to speed (column 1) times a learned factor."""

    def __init__(self, columns: int, width: int) -> None:
        super().__init__()
        self.shared, self.last = Shared(columns, columns, width), nn.Linear(width, 2, bias=False)
        nn.init.zeros_(self.last.weight)

    def forward(self, state: Tensor) -> Tensor:
        features = squashed(state)
        hidden = self.shared(features[..., :1, :], features[..., 1:, :], state[..., 1:, :1])
        return torch.softmax(_by_hope(self.last(hidden), state[..., :1, 1]) + torch.log(state[..., 1:, 1]), -1)

    def perturbed(self, ratios: Tensor, noise: Tensor, state: Tensor) -> Tensor:
        """Noise multiplies, so that a server left out stays out."""
        return on_simplex(ratios * torch.exp(noise))


class SharedCritic(nn.Module):
    """Besides the state, it sees how far past the soonest possible time each server's part would end."""

    def __init__(self, columns: int, width: int) -> None:
        super().__init__()
        self.shared = Shared(columns, columns + 4, width)
        self.head = Dense(2 * width, width, 2)

    def forward(self, state: Tensor, ratios: Tensor) -> Tensor:
        features, servers, ratios = squashed(state), state[:, 1:], ratios.unsqueeze(-1)
        real, frames = servers[..., :1], state[:, :1, 2:3]
        even = ratios / state[:, :1, 3:4]
        load = even / (servers[..., 1:2] + (1 - real))
        used = torch.tanh(even * frames.clamp(1, 10))
        past = load - servers[..., 2:3]
        implied = [ratios, used, torch.log1p(load), used * torch.log1p(torch.relu(past))]
        hidden = self.shared(features[:, :1], torch.cat([features[:, 1:], *implied], -1), real)
        pooled = torch.cat([(hidden * real).amax(1), (hidden * ratios).sum(1)], -1)
        return _by_hope(self.head(pooled), state[:, 0, 1])


def _rail_inputs(state: Tensor, *more: Tensor) -> Tensor:
    """The rail paper's state: the task's three figures, K waits and K capacities."""
    _, waits, capacities, _ = state[..., 1:, :].unbind(-1)
    return torch.cat([state[..., 0, 1:], waits, capacities, *more], -1)


class DirichletActor(Actor):
    def __init__(self, servers: int, width: int) -> None:
        super().__init__()
        self.dense = Dense(3 + 2 * servers, width, servers)

    def concentrations(self, state: Tensor) -> Tensor:
        return softplus(self.dense(_rail_inputs(state))) + 1e-3

    def forward(self, state: Tensor) -> Tensor:
        return on_simplex(self.concentrations(state) * state[..., 1:, 0])

    def sample(self, state: Tensor) -> Tensor:
        ratios = torch.distributions.Dirichlet(self.concentrations(state), validate_args=False).rsample()
        return on_simplex((ratios + 1e-12) * state[..., 1:, 0])

    def perturbed(self, ratios: Tensor, noise: Tensor, state: Tensor) -> Tensor:
        """Add, clip at zero and renormalise. Should every ratio be clipped, they become equal."""
        return on_simplex(((ratios + noise).clamp(min=0) + 1e-12) * state[..., 1:, 0])


class PaperCritic(nn.Module):
    def __init__(self, servers: int, width: int) -> None:
        super().__init__()
        self.dense = Dense(3 + 3 * servers, width, 1)

    def forward(self, state: Tensor, ratios: Tensor) -> Tensor:
        value: Tensor = self.dense(_rail_inputs(state, ratios)).squeeze(-1)
        return value
