def first_half(rows):
    print(f"{len(rows)} rows")
    return rows[: len(rows) / 2]
