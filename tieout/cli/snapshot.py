def snapshot() -> None:
    raise NotImplementedError
