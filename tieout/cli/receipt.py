def receipt() -> None:
    raise NotImplementedError
