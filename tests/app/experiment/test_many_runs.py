import pytest
from numpy.testing import assert_allclose

from descentlab.app.api import run
from descentlab.app.experiment.many_runs import ends_in_other_orders
from descentlab.app.experiment.run import Planner


@pytest.mark.parametrize("order", ["shuffle", "random"])
@pytest.mark.parametrize("batch", [1, 7, 19])
def test_each_end_is_that_of_the_run_with_a_later_seed(order, batch):
    query = {"data": "penguins", "order": order, "batch": str(batch), "steps": "1100", "lr": "0.01"}
    ends = ends_in_other_orders(Planner().plan(query | {"seed": "5"}), 3)
    assert_allclose(ends, [run(**query, seed=seed).path[-1] for seed in (6, 7, 8)])
