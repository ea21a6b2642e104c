import pytest
import torch

from domclust.embedding.ragged import Pool, offsets_of, reduce
from domclust.embedding.tables import TableBags

SIZES = [3, 0, 1, 2, 5]


def numbered(sizes):
    return TableBags(offsets_of(torch.tensor(sizes)), torch.arange(sum(sizes))[:, None].float())


def as_lists(bags):
    return [part[:, 0].int().tolist() for part in bags.instances.split(bags.offsets.diff().tolist())]


def test_take_keeps_order_repeats_and_empty_bags():
    assert as_lists(numbered(SIZES).take(torch.tensor([3, 1, 0, 3]))) == [[4, 5], [], [0, 1, 2], [4, 5]]


@pytest.mark.parametrize("seed", range(3))
def test_halves_split_each_bag_and_share_a_lone_instance(seed):
    bags = numbered(SIZES)
    first, second = bags.halves(torch.Generator().manual_seed(seed))
    for whole, left, right in zip(as_lists(bags), as_lists(first), as_lists(second), strict=True):
        assert sorted(left + right) == (whole * 2 if len(whole) == 1 else whole)
        assert len(left) - len(right) in (0, 1)


def test_pooling_equals_a_loop_over_bags():
    values = torch.randn(sum(SIZES), 4, generator=torch.Generator().manual_seed(0))
    pool = Pool(4)
    torch.nn.init.constant_(pool.empty, 7)
    expected = [
        torch.cat([bag.mean(0), bag.amax(0), torch.tensor([len(bag) + 1]).log()]) if len(bag) else pool.empty
        for bag in values.split(SIZES)
    ]
    torch.testing.assert_close(pool(values, offsets_of(torch.tensor(SIZES))), torch.stack(expected))


def test_bags_may_point_at_shared_rows():
    pooled = reduce(torch.tensor([[1.0], [10.0]]), torch.tensor([0, 3, 4]), "sum", torch.tensor([0, 1, 1, 0]))
    assert pooled.tolist() == [[21], [1]]
