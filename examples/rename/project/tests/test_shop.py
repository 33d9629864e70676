import unittest

from shop.prices import calc
from shop.receipts import receipt


class Shop(unittest.TestCase):
    def test_a_discount_stops_at_nothing(self):
        self.assertEqual(calc([100, 250], discount=400), 0)

    def test_a_receipt_has_the_total(self):
        self.assertEqual(receipt([100, 250]), "2 items: 350 cents")
