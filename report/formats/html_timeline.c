/* The data that timeline.js draws: cudaguard's latest calls, and the moment of each finding. */
#include "report/escape.h"
#include "report/formats/format.h"
#include "report/formats/html_assets.h"
#include "rules/api.h"

static const char *kind_of(const ApiFunction *function) {
    switch (function ? function->action : API_OTHER) {
    case API_ALLOCATE:
    case API_REGISTER: return "allocate";
    case API_FREE:
    case API_UNREGISTER: return "free";
    case API_COPY:
    case API_MEMSET: return "copy";
    case API_LAUNCH:
    case API_LAUNCH_GRAPH:
    case API_HOST_CALLBACK: return "launch";
    case API_SYNC_DEVICE:
    case API_SYNC_STREAM:
    case API_SYNC_EVENT:
    case API_RECORD_EVENT:
    case API_WAIT_EVENT: return "order";
    default: return "other";
    }
}

static bool is_on_stream(const ApiFunction *function, const TimelineCall *call) {
    return call->stream || (function && (function->action == API_COPY || function->action == API_MEMSET ||
                                         function->action == API_LAUNCH || api_position(function, ARG_STREAM) >= 0));
}

static json_t *call_to_json(const TimelineCall *call) {
    g_autofree char *name = g_strndup(call->call, strcspn(call->call, "( "));
    const ApiFunction *function = api_find(name);
    /* A kernel launch may be written as in the source. */
    bool is_chevron_launch = !function && strstr(call->call, "<<<");
    json_t *stream = is_chevron_launch || is_on_stream(function, call)
                         ? json_sprintf("0x%" G_GINT64_MODIFIER "x", call->stream)
                         : json_null();
    return json_pack("[f i i i o s o]", (double)call->time_ns / 1e3, call->process, call->thread, call->device, stream,
                     is_chevron_launch ? "launch" : kind_of(function), json_text(call->call));
}

void html_append_timeline(GString *out, const Results *results) {
    json_t *calls = json_array(), *findings = json_array();
    for (const GList *link = results->timeline->head; link; link = link->next)
        json_array_append_new(calls, call_to_json(link->data));
    for (guint i = 0; i < results->findings->len; i++) {
        const RunContext *run = ((const Finding *)results->findings->pdata[i])->run;
        if (run && run->time_ns)
            json_array_append_new(findings, json_pack("[f i i i i]", (double)run->time_ns / 1e3, run->process,
                                                      run->thread, run->device, (int)i));
    }
    bool empty = json_array_size(calls) + json_array_size(findings) == 0;
    g_autoptr(GString) data = g_string_new(NULL);
    append_json(
        data,
        json_pack("{so so sI}", "calls", calls, "findings", findings, "dropped", (json_int_t)results->earlier_calls),
        JSON_COMPACT);
    if (empty)
        return;
    /* With no '<' in it, nothing can end the element early. */
    g_string_append(out, "<script type=\"application/json\" id=\"timeline-data\">");
    for (const char *at = data->str; *at; at++) {
        if (*at == '<')
            g_string_append(out, "\\u003C");
        else
            g_string_append_c(out, *at);
    }
    g_string_append_printf(out, "</script>\n<script>\n%s</script>\n", timeline_js);
}
