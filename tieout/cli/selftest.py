def selftest() -> None:
    raise NotImplementedError
