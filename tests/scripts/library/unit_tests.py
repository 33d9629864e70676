def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import io, unittest


class Sums(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        print("class up")

    def setUp(self):
        self.addCleanup(print, "cleaned", self.id())

    def test_passes(self):
        self.assertAlmostEqual(0.1 + 0.2, 0.3)
        self.assertCountEqual([1, 2, 2], [2, 1, 2])
        self.assertRaises(ValueError, int, "x")
        with self.assertRaisesRegex(KeyError, "a") as caught:
            {}["a"]
        self.assertIsInstance(caught.exception, LookupError)

    def test_fails(self):
        for n in range(3):
            with self.subTest(n=n):
                self.assertEqual(n, 1, "note")

    def test_breaks(self):
        with self.assertRaises(KeyError):
            1 / 0

    def test_nothing_raised(self):
        with self.assertRaises(KeyError):
            pass

    @unittest.skip("later")
    def test_skipped(self):
        self.fail()

    @unittest.expectedFailure
    def test_known(self):
        self.assertIn(1, [])


stream = io.StringIO()
result = unittest.TextTestRunner(stream).run(unittest.TestLoader().loadTestsFromTestCase(Sums))
print(result, result.wasSuccessful(), result.skipped[0][1], stream.getvalue().splitlines()[0], stream.getvalue().splitlines()[-1])
for test, text in result.failures + result.errors:
    print(test, text.splitlines()[-1])
print(unittest.main(argv=["x"], exit=False, testRunner=unittest.TextTestRunner(io.StringIO())).result.testsRun)
