"""What an architecture implements."""

import pkgutil
from abc import ABC, abstractmethod

from torch import nn

from domclust.embedding.architectures import ARCHITECTURES
from domclust.embedding.encoded import Encoded
from domclust.embedding.options import Training
from domclust.embedding.ragged import Bags
from domclust.embedding.vocabulary import Vocabulary


class DomainNetwork(nn.Module, ABC):
    """Called with its own kind of bags, it returns a vector for each. Its state_dict holds all that it learnt."""

    training_defaults = Training()
    sketched = 0  # the last columns of its vectors that are not learnt

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary

    @abstractmethod
    def start(self, domains: Encoded, previous: "DomainNetwork | None") -> None:
        """Fit what is not learnt by gradient, such as scalers, and take over what can be used of yesterday's."""

    @abstractmethod
    def bags(self, domains: Encoded) -> Bags:
        """A bag for each domain, on the network's device."""


def network_class(name: str) -> type[DomainNetwork]:
    found: type[DomainNetwork] = pkgutil.resolve_name(f"{__package__}.{ARCHITECTURES[name]}")
    return found
