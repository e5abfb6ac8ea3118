/* The memory that a copy or a memset names, whether in its parameters, in a struct, or in the lists of a batch. */
#include "interposer/hooks/decode.h"

#include <driver_types.h>

enum { PART_COPIES = CALL_USES / 2 };

typedef struct {
    bool is_destination;
    ApiRole pointers[SIDE_DEVICE + 1]; /* by Side */
    ApiRole pitch, rows, x, y, z, array, type, operand, list;
} SideRoles;

static const SideRoles destination = {true,          {ARG_DST, ARG_DST_HOST, ARG_DST_DEVICE},
                                      ARG_DST_PITCH, ARG_DST_ROWS,
                                      ARG_DST_X,     ARG_DST_Y,
                                      ARG_DST_Z,     ARG_DST_ARRAY,
                                      ARG_DST_TYPE,  ARG_DST_OPERAND,
                                      ARG_DST_LIST};
static const SideRoles source = {false,         {ARG_SRC, ARG_SRC_HOST, ARG_SRC_DEVICE},
                                 ARG_SRC_PITCH, ARG_SRC_ROWS,
                                 ARG_SRC_X,     ARG_SRC_Y,
                                 ARG_SRC_Z,     ARG_SRC_ARRAY,
                                 ARG_SRC_TYPE,  ARG_SRC_OPERAND,
                                 ARG_SRC_LIST};

static uint64_t operand_or(const Call *call, ApiRole role, uint64_t otherwise) {
    return call_has_operand(call, role) ? call_operand(call, role) : otherwise;
}

static Side side_by_kind(uint64_t kind, bool is_destination) {
    switch (kind) {
    case cudaMemcpyHostToHost: return SIDE_HOST;
    case cudaMemcpyHostToDevice: return is_destination ? SIDE_DEVICE : SIDE_HOST;
    case cudaMemcpyDeviceToHost: return is_destination ? SIDE_HOST : SIDE_DEVICE;
    case cudaMemcpyDeviceToDevice: return SIDE_DEVICE;
    default: return SIDE_ANY;
    }
}

static size_t row_bytes(const Call *call) {
    if (call_has(call, ARG_ELEMENTS))
        return call_value(call, ARG_ELEMENTS) * call->function->parameters[call->entry->positions[ARG_ELEMENTS]].size;
    return operand_or(call, ARG_BYTES, call_operand(call, ARG_ELEMENTS) * call_operand(call, ARG_ELEMENT_BYTES));
}

static bool is_array(const Call *call, const SideRoles *roles) {
    if (call_has_operand(call, roles->type))
        return api_typed_side((int64_t)call_operand(call, roles->type), roles->is_destination) == roles->array;
    return call_operand(call, roles->array) ||
           operand_or(call, roles->operand, API_OPERAND_POINTER) != API_OPERAND_POINTER;
}

/* Beside an array the runtime counts elements, of a size that the call does not show: the width is a lower bound. */
static bool counts_elements(const Call *call) {
    return !call_has_operand(call, ARG_DST_TYPE) && (is_array(call, &destination) || is_array(call, &source));
}

/* Rows with gaps between them leave room for another stream's rows. An empty box has no bytes. */
static Touch touch_box(const Call *call, const SideRoles *roles, uintptr_t base) {
    size_t width = row_bytes(call), height = operand_or(call, ARG_HEIGHT, 1), depth = operand_or(call, ARG_DEPTH, 1);
    size_t pitch = call_operand(call, roles->pitch), slice_rows = call_operand(call, roles->rows);
    if (!width || !height || !depth)
        return (Touch){0};
    if (call_has_operand(call, roles->operand) || call_has_operand(call, roles->type)) {
        pitch = pitch ? pitch : width;
        slice_rows = slice_rows ? slice_rows : height;
    }
    size_t rows = (depth - 1) * slice_rows + height;
    size_t rows_before = call_operand(call, roles->z) * slice_rows + call_operand(call, roles->y);
    bool is_solid = (rows == 1 || (pitch == width && rows == depth * height)) && !counts_elements(call);
    return (Touch){base + rows_before * pitch + call_operand(call, roles->x), (rows - 1) * pitch + width,
                   .mode = roles->is_destination ? TOUCH_WRITES : TOUCH_READS,
                   .extent = is_solid ? EXTENT_EXACT : EXTENT_SOMEWHERE};
}

static bool has_pointer_on(const Call *call, const SideRoles *roles, Side side) {
    if (call_has_operand(call, roles->type))
        return api_typed_side((int64_t)call_operand(call, roles->type), roles->is_destination) == roles->pointers[side];
    return call_has_operand(call, roles->pointers[side]) && !is_array(call, roles);
}

static bool has_unordered_source(const Call *call) {
    const ApiLayout *layout = api_layout(LAYOUT_COPY_ATTRIBUTES);
    const char *attributes = (const char *)call_value(call, ARG_ATTRIBUTE_LIST);
    size_t count = attributes ? operand_or(call, ARG_ATTRIBUTE_COUNT, 1) : 0;
    for (size_t i = 0; i < count; i++)
        if (struct_value((Struct){layout, attributes + i * layout->size, 0}, ARG_SOURCE_ORDER) !=
            API_SOURCE_IN_STREAM_ORDER)
            return true;
    return false;
}

static bool reads_out_of_order(const Call *call) {
    return call->has_unordered_source ||
           operand_or(call, ARG_SOURCE_ORDER, API_SOURCE_IN_STREAM_ORDER) != API_SOURCE_IN_STREAM_ORDER;
}

static void add_use(Call *call, Use use) {
    use.is_out_of_order = use.touch.mode == TOUCH_READS && reads_out_of_order(call);
    if (use.touch.bytes && call->use_count < CALL_USES)
        call->uses[call->use_count++] = use;
}

static void decode_side(Call *call, const SideRoles *roles, size_t copy) {
    for (Side side = SIDE_ANY; side <= SIDE_DEVICE; side++) {
        if (!has_pointer_on(call, roles, side))
            continue;
        ApiRole role = roles->pointers[side];
        Side said =
            call_has_operand(call, ARG_KIND) ? side_by_kind(call_operand(call, ARG_KIND), roles->is_destination) : side;
        add_use(call, (Use){touch_box(call, roles, call_operand(call, role)),
                            .argument = (uint16_t)call_operand_argument(call, role), .field = (uint16_t)copy,
                            .side = call->work == API_MEMSET ? SIDE_DEVICE : said});
    }
}

static void decode_listed_side(Call *call, const SideRoles *roles, size_t copy) {
    const uintptr_t *pointers = (const uintptr_t *)call_value(call, roles->list);
    const size_t *sizes = (const size_t *)call_value(call, ARG_BYTES_LIST);
    if (pointers && sizes)
        add_use(call, (Use){{pointers[copy], sizes[copy], .mode = roles->is_destination ? TOUCH_WRITES : TOUCH_READS},
                            .argument = (uint16_t)call_argument(call, roles->list),
                            .field = (uint16_t)copy});
}

static void decode_part(Call *call) {
    size_t count = operand_or(call, ARG_COUNT, 1);
    __auto_type decode = call_has(call, ARG_DST_LIST) ? decode_listed_side : decode_side;
    Struct *item = &call->structs[0];
    const char *items = item->bytes;
    for (size_t copy = call->first_copy; copy < count && copy < call->first_copy + PART_COPIES; copy++) {
        if (item->layout)
            item->bytes = items + copy * item->layout->size;
        decode(call, &destination, copy);
        decode(call, &source, copy);
    }
    item->bytes = items;
}

void decode_transfer(Call *call) {
    call->has_unordered_source = has_unordered_source(call);
    decode_part(call);
}

bool decode_batch_part(Call *call, int step) {
    size_t first = call->first_copy + (size_t)step * PART_COPIES;
    if (!call_does(call, API_COPY) || first >= call_value(call, ARG_COUNT) || (step < 0 && !call->first_copy))
        return false;
    call->first_copy = first;
    call->use_count = 0;
    decode_part(call);
    return true;
}
