# NumPy's own stubs have an overload for each number of axes. Given arrays of unknown shape, mypy
# takes many minutes over them and picks wrong ones. This one still tells arrays from other things.
from typing import Any

_operator: Any

class ndarray:
    def __getattr__(self, name: str) -> Any: ...

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _operator
    __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __pow__ = _operator
    __rpow__ = __matmul__ = __rmatmul__ = __and__ = __rand__ = __or__ = __ror__ = _operator
    __xor__ = __rxor__ = __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __eq__ = _operator
    __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __invert__ = __abs__ = _operator
    __getitem__ = __setitem__ = __iter__ = __len__ = __contains__ = __int__ = _operator
    __float__ = __index__ = __buffer__ = _operator

def __getattr__(name: str) -> Any: ...
