/* One pass over the tokens. Directives are read apart from code, and a function's
 * definition is told from a call by standing outside every function's braces. A wrong guess here can cost time or
 * leave a host file out; it never makes a finding. */
#include "analyzer/project/files/scan.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/settings/limits.h"
#include "analyzer/text/cuda_names.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    const char *enabler;
    bool is_guard;
    int nesting; /* at the #if, so that each branch starts from the same depth */
    int body_depth;
} Condition;

typedef struct {
    Scan *scan;
    GArray *conditions;
    int open_conditions;         /* without include guards */
    const char *guard_candidate; /* X, right after #ifndef X */
    int nesting;
    int body_depth;        /* braces open within a function */
    const char *signature; /* the name before the first parenthesis of this declaration */
    bool is_static;
} Scanner;

static Condition *innermost_condition(const Scanner *s) {
    return s->conditions->len ? &g_array_index(s->conditions, Condition, s->conditions->len - 1) : NULL;
}

static void read_header_name(Scanner *s, Lexer token, bool is_probe) {
    static const char *const cxx20_headers[] = {"span",    "concepts",  "ranges",          "bit",
                                                "numbers", "format",    "latch",           "barrier",
                                                "compare", "semaphore", "source_location", NULL};
    static const char *const device_libraries[] = {"thrust/", "cub/", "cooperative_groups", NULL};
    static const char *const foreign_runtimes[] = {"sycl/", "CL/sycl",  "dpct/",     "c10/xpu/", "ATen/xpu/",
                                                   "hip/",  "c10/hip/", "ATen/hip/", NULL};
    bool angled = lexer_is(&token, "<");
    if (!angled && !lexer_begins(&token, "\"")) {
        s->scan->has_computed_include = true;
        return;
    }
    const char *start = token.text + token.begin + 1;
    const char *end = memchr(start, angled ? '>' : '"', token.limit - token.begin - 1);
    if (!end || end == start)
        return;
    const Condition *condition = innermost_condition(s);
    Include include = {intern_take(g_strndup(start, end - start)), angled, is_probe,
                       !is_probe && s->open_conditions == 0, condition ? condition->enabler : NULL};
    g_array_append_val(s->scan->includes, include);
    s->scan->needs_cxx20 |= include.is_certain && g_strv_contains(cxx20_headers, include.name);
    s->scan->needs_cuda_mode |= include.is_certain && has_any_prefix(include.name, device_libraries);
    s->scan->is_foreign |= include.is_certain && has_any_prefix(include.name, foreign_runtimes);
}

static void note_function(Scanner *s, const Lexer *name, bool in_directive) {
    if (LEXER_IS_ANY(name, "if", "for", "while", "switch", "return", "sizeof", "catch", "defined", "printf",
                     "__attribute__", "__declspec", "alignas", "decltype", "operator", "__align__",
                     "__launch_bounds__"))
        return;
    if (in_directive || s->body_depth > 0)
        g_hash_table_add(s->scan->called_functions, (void *)lexer_word(name));
    else if (!s->signature)
        s->signature = lexer_word(name);
}

static void scan_word(Scanner *s, const Lexer *word, bool in_directive) {
    Lexer next = lexer_next(*word);
    bool is_call = lexer_is(&next, "(");
    if (token_names_cuda(word)) {
        s->scan->names_cuda = true;
        s->scan->calls_cuda |= is_call || lexer_is(&next, ":");
    }
    if (is_call && in_directive && lexer_is(word, "__has_include"))
        read_header_name(s, lexer_next(next), true);
    else if (is_call)
        note_function(s, word, in_directive);
    else if (!in_directive && lexer_is(word, "static"))
        s->is_static = true;
    else if (!in_directive && lexer_is(word, "__global__"))
        s->scan->needs_cuda_mode = s->scan->names_cuda = true;
    else if (!in_directive && s->body_depth == 0 && lexer_is(word, "concept") && next.kind == TOKEN_WORD)
        s->scan->needs_cxx20 = true;
}

/* The macro whose definition alone makes this #if true. */
static const char *read_enabler(Lexer token) {
    if (lexer_accept(&token, "defined"))
        lexer_accept(&token, "(");
    Lexer rest = lexer_next(token);
    lexer_accept(&rest, ")");
    return token.kind == TOKEN_WORD && rest.kind == TOKEN_END ? lexer_word(&token) : NULL;
}

static void open_condition(Scanner *s, const char *enabler) {
    Condition condition = {enabler, false, s->nesting, s->body_depth};
    g_array_append_val(s->conditions, condition);
    s->open_conditions++;
}

static void read_define(Scanner *s, const char *name, const char *guard_candidate) {
    Condition *condition = innermost_condition(s);
    bool is_first = g_hash_table_size(s->scan->macros) == 0;
    g_hash_table_add(s->scan->macros, (void *)name);
    if (name == guard_candidate && condition && is_first && s->conditions->len == 1) {
        condition->is_guard = true;
        s->open_conditions--;
    } else {
        s->scan->configures_library |= macro_configures_library(name);
    }
}

static void scan_directive(Scanner *s, Lexer keyword) {
    const char *guard_candidate = g_steal_pointer(&s->guard_candidate);
    Condition *condition = innermost_condition(s);
    Lexer token = lexer_next(keyword);
    if (lexer_begins(&keyword, "include")) {
        read_header_name(s, token, false);
        return;
    }
    if (lexer_is(&keyword, "define")) {
        read_define(s, lexer_word(&token), guard_candidate);
        lexer_advance(&token);
    } else if (lexer_is(&keyword, "ifndef")) {
        s->guard_candidate = lexer_word(&token);
        open_condition(s, NULL);
    } else if (lexer_begins(&keyword, "if")) {
        open_condition(s, read_enabler(token));
    } else if (condition && lexer_begins(&keyword, "el")) {
        condition->enabler = read_enabler(token);
        s->nesting = condition->nesting;
        s->body_depth = condition->body_depth;
    } else if (condition && lexer_is(&keyword, "endif")) {
        s->open_conditions -= !condition->is_guard;
        g_array_set_size(s->conditions, s->conditions->len - 1);
    }
    for (; token.kind != TOKEN_END; lexer_advance(&token))
        if (token.kind == TOKEN_WORD)
            scan_word(s, &token, true);
}

static void open_brace(Scanner *s) {
    if (s->body_depth > 0 || s->signature)
        s->body_depth++;
    if (s->signature && !s->is_static)
        g_hash_table_add(s->scan->defined_functions, (void *)s->signature);
}

static void scan_punctuation(Scanner *s, const Lexer *token) {
    char c = token->text[token->begin];
    if (c == '(' || c == '[' || c == '{') {
        if (++s->nesting > MAX_NESTING && !s->scan->refusal)
            s->scan->refusal = intern_format("it nests brackets more than %d deep", MAX_NESTING);
    } else if (c == ')' || c == ']' || c == '}') {
        s->nesting -= s->nesting > 0;
    } else if (token_opens_launch(token)) {
        s->scan->needs_cuda_mode = s->scan->names_cuda = s->scan->calls_cuda = true;
    }
    if (c == '{')
        open_brace(s);
    s->body_depth -= c == '}' && s->body_depth > 0;
    if (c == '{' || c == '}' || c == ';') {
        s->signature = NULL;
        s->is_static = false;
    }
}

Scan *scan_text(const char *text, size_t length) {
    Scan *scan = g_new0(Scan, 1);
    scan->includes = g_array_new(false, false, sizeof(Include));
    scan->macros = g_hash_table_new(NULL, NULL);
    scan->defined_functions = g_hash_table_new(NULL, NULL);
    scan->called_functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(Condition));
    Scanner scanner = {.scan = scan, .conditions = conditions};
    for (Lexer token = lexer_start(text, 0, length); token.kind != TOKEN_END; lexer_advance(&token)) {
        if (token.kind == TOKEN_DIRECTIVE)
            scan_directive(&scanner, lexer_inside(&token));
        else if (token.kind == TOKEN_WORD)
            scan_word(&scanner, &token, false);
        else if (token.kind == TOKEN_PUNCTUATION)
            scan_punctuation(&scanner, &token);
    }
    if (memchr(text, '\0', MIN(length, 1024)))
        scan->refusal = "it is binary, or text in UTF-16";
    return scan;
}

void scan_free(Scan *scan) {
    g_array_unref(scan->includes);
    g_hash_table_unref(scan->macros);
    g_hash_table_unref(scan->defined_functions);
    g_hash_table_unref(scan->called_functions);
    g_free(scan);
}

static Scan *refuse(const char *reason) {
    Scan *scan = scan_text("", 0);
    scan->refusal = reason;
    return scan;
}

static Scan *read_and_scan(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse("it is not a regular file");
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    if (!file) {
        const char *cause = strrchr(error->message, ':');
        return refuse(intern_take(g_strconcat("it cannot be read", cause, NULL)));
    }
    size_t length = g_mapped_file_get_length(file);
    if (length > (size_t)MAX_FILE_MIB << 20)
        return refuse(intern_format("it is larger than %d MiB", MAX_FILE_MIB));
    return scan_text(length ? g_mapped_file_get_contents(file) : "", length);
}

const Scan *scan_file(const char *path) {
    static GHashTable *scans;
    if (!scans)
        scans = g_hash_table_new(NULL, NULL);
    Scan *scan = g_hash_table_lookup(scans, path);
    if (!scan) {
        scan = read_and_scan(path);
        g_hash_table_insert(scans, (void *)path, scan);
    }
    return scan;
}

bool scan_defines_main(const Scan *scan) {
    return g_hash_table_contains(scan->defined_functions, g_intern_static_string("main"));
}

bool header_is_pytorchs(const char *name) {
    static const char *const folders[] = {"torch/", "ATen/", "c10/", NULL};
    return has_any_prefix(name, folders);
}

bool macro_configures_library(const char *name) {
    static const char *const prefixes[] = {"_GLIBCXX_",  "_LIBCPP_",      "_FILE_OFFSET", "_TIME_BITS",  "_CCCL_",
                                           "CCCL_",      "_LIBCUDACXX",   "LIBCUDACXX",   "THRUST_",     "CUB_",
                                           "C10_",       "__CUDA_",       "CUDA_API_",    "CUDA_FORCE_", "CUDA_ENABLE_",
                                           "Py_LIMITED", "TORCH_ASSERT_", "_CG_",         NULL};
    return has_any_prefix(name, prefixes);
}
