from shop.prices import calc


def receipt(prices: list[int]) -> str:
    return f"{len(prices)} items: {calc(prices)} cents"
