import statistics

import numpy as np
from pytest import approx

from blendjax.analysis.cartography import data_map
from blendjax.analysis.next_rows import next_rows
from blendjax.analysis.record import Dynamics


def test_the_map_follows_its_definitions():
    rows = [[0.9, 0.95, 1.0], [0.1, 0.6, 0.9], [0.1, 0.2, 0.1]]
    gold = np.array(rows).T[None].repeat(2, axis=0)
    mapped = data_map(Dynamics(gold, gold > 0.5), np.eye(2, dtype=bool)[[0, 0, 0]], None)
    assert mapped.confidence == approx(list(map(statistics.mean, rows)))
    assert mapped.variability == approx(list(map(statistics.pstdev, rows)))
    assert mapped.correctness == approx([1, 2 / 3, 0])
    assert mapped.region.tolist() == ["easy", "ambiguous", "hard"]
    assert mapped.order.tolist() == [2, 1, 0]


def test_a_memorised_label_is_doubted_if_a_fit_without_it_disagrees():
    gold = np.array([[[0.95, 0.99, 0.9]]])
    out_of_fold = np.array([[0.9, 0.1], [0.05, 0.95], [0.8, 0.2]])
    assert data_map(Dynamics(gold, gold > 0.5), np.eye(2, dtype=bool)[[0, 0, 0]], out_of_fold).order[0] == 1


def test_next_rows_are_unsure_new_distinct_and_from_each_class_in_turn():
    first = np.array([0.51, 0.52, 0.52, 0.53, 0.54, 0.3, 0.99])
    keys = ["labelled", "twice", "twice", "a", "b", "c", "d"]
    assert next_rows(np.column_stack([first, 1 - first]), keys, ["labelled"], count=4) == [1, 5, 3, 4]
