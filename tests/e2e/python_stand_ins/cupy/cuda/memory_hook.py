import threading

local = threading.local()


def get_memory_hooks():
    return vars(local).setdefault("hooks", {})
