def risk() -> None:
    raise NotImplementedError
