"""One network under training."""

from copy import deepcopy

import torch
from torch import Tensor, nn


class Trained:
    """A network with its target copy and Adam's state.

    Each is one flat float32 tensor, so an optimiser step or a target update is one call. For networks this small,
    the cost of a call is most of the time. The parameters are views of those tensors or, for another `dtype`, of
    rounded copies: steps too small for bfloat16 still add up in float32.
    """

    def __init__(
        self, network: nn.Module, target: nn.Module, learning_rate: float, dtype: torch.dtype = torch.float32
    ) -> None:
        self.network, self.target, self.learning_rate = network, target.requires_grad_(False), learning_rate
        self.parameters = tuple(network.parameters())
        self.flat = nn.utils.parameters_to_vector(self.parameters).detach()
        self.flat_target = self.flat.clone()
        self.mean, self.square, self.count = torch.zeros_like(self.flat), torch.zeros_like(self.flat), torch.zeros(())
        self._gradient = torch.zeros_like(self.flat)
        self._working, self._working_target = self.flat.to(dtype), self.flat_target.to(dtype)
        nn.utils.vector_to_parameters(self._working, self.parameters)
        nn.utils.vector_to_parameters(self._working_target, target.parameters())
        self._parts = list(self.named(self._gradient).values())

    def named(self, flat: Tensor) -> dict[str, Tensor]:
        """Views of a flat tensor, with the parameters' names and shapes."""
        parts = flat.split([parameter.numel() for parameter in self.parameters])
        return {
            name: part.view_as(own) for (name, own), part in zip(self.network.named_parameters(), parts, strict=True)
        }

    def descend(self, outputs: Tensor, slopes: Tensor, rate_share: float) -> None:
        """One step of Adam, given the slope of the loss with respect to each of `outputs`."""
        torch._foreach_copy_(self._parts, torch.autograd.grad(outputs, self.parameters, slopes))
        self.count.fill_(self.count.item() + 1)
        # fmt: off
        torch._fused_adam_(  # the kernel of torch.optim.Adam, whose wrapping takes longer than it does
            [self.flat], [self._gradient], [self.mean], [self.square], [], [self.count], amsgrad=False, maximize=False,
            lr=self.learning_rate * rate_share, beta1=0.9, beta2=0.999, weight_decay=0.0, eps=1e-8,
        )
        # fmt: on
        self._working.copy_(self.flat)

    def follow(self, tau: float) -> None:
        """Rail eq. 13; a plain copy when tau is 1."""
        self._working_target.copy_(self.flat_target.lerp_(self.flat, tau))

    def exact(self) -> nn.Module:
        """A copy of the network in float32."""
        network = deepcopy(self.network)
        nn.utils.vector_to_parameters(self.flat.clone(), network.parameters())
        return network

    def tensors(self) -> dict[str, Tensor]:
        return {name: getattr(self, name) for name in ("flat", "flat_target", "mean", "square", "count")}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        for name, own in self.tensors().items():
            own.copy_(tensors[name])
        self._working.copy_(self.flat)
        self._working_target.copy_(self.flat_target)
