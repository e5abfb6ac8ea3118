def _compile_module_with_cache(source):
    return source
