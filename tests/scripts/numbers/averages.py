import statistics as st
from decimal import Decimal
from fractions import Fraction

samples = [[2, 4, 4, 4, 5, 5, 7, 9], [0.1, 0.2, 0.7, 1e-3], [1, 2.5, 10], [Decimal("1.10"), Decimal("2.25"), 4]]
samples += [[Fraction(1, 3), Fraction(3, 4), 2], [Decimal(1), Decimal(3), Decimal(5)]]
for data in samples:
    print(repr(st.mean(data)), st.fmean(data), st.median(data), st.median_low(data), st.mode(data))
    print(" ", st.variance(data), st.pvariance(data), st.stdev(data), st.pstdev(data))
    print(" ", st.quantiles(data), st.quantiles(data, n=3, method="inclusive"))
x, y = [1, 2, 3, 4.5], [2.1, 3.9, 6.2, 8]
print(st.covariance(x, y), st.correlation(x, y), st.linear_regression(x, y), st.pvariance(x, 2), st.fmean(x, y))
print(st.harmonic_mean([40, 60], [5, 30]), st.harmonic_mean(y), round(st.geometric_mean(y), 12))
print(st.multimode("aabbc"), st.median_grouped([1, 2, 2, 3, 4, 4, 4, 4, 4, 5]))
iq = st.NormalDist(100, 15)
print(iq, iq + st.NormalDist(0, 8), iq * 2, iq.zscore(130), st.NormalDist.from_samples(x))
print([round(v, 10) for v in (iq.cdf(130), iq.pdf(90), iq.overlap(st.NormalDist(90, 10)), *iq.quantiles())])
print([round(st.NormalDist().inv_cdf(p), 12) for p in (1e-300, 1e-9, 0.025, 0.3, 0.5, 0.999)])
for attempt in (lambda: st.mean([]), lambda: st.stdev([1]), lambda: st.median([]), lambda: st.mean(["1"])):
    try:
        attempt()
    except (st.StatisticsError, TypeError) as error:
        print(error)
