// Work-items share vectors, and each stores to components that no other does. The word of a component
// becomes its index plus one. A group has 64 work-items.

#define ID ((int)get_global_id(0))
#define L ((int)get_local_id(0))

kernel void subscripts(global int4 *v) { v[ID / 4][ID % 4] = ID + 1; }

kernel void long_vectors(global int16 *v) { v[ID / 16][ID % 16] = ID + 1; }

kernel void compound_assignments(global int8 *v) { v[ID / 8][ID % 8] += ID + 1; }

// The four stores to a vector come from groups far apart, and so from several threads.
kernel void names(global int4 *v) {
    int count = get_global_size(0) / 4, i = ID % count, word = 4 * i + 1;
    switch (ID / count) {
    case 0:
        v[i].x = word;
        break;
    case 1:
        v[i].s1 = word + 1;
        break;
    case 2:
        v[i].hi.x = word + 2;
        break;
    default:
        v[i].w = word + 3;
    }
}

kernel void swizzles(global int4 *v) {
    int count = get_global_size(0) / 4, i = ID % count, word = 4 * i + 1;
    if (ID / count == 0)
        v[i].zx = (int2)(word + 2, word);
    else if (ID / count == 3)
        v[i].odd = (int2)(word + 1, word + 3);
}

// The padding belongs to another work-item.
kernel void triples(global int3 *v) {
    if (ID % 4 == 3)
        ((global int *)v)[ID] = ID + 1;
    else
        v[ID / 4][ID % 4] = ID + 1;
}

kernel void local_vectors(global int *words) {
    local int4 v[16];
    v[L / 4][L % 4] = ID + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    words[ID] = ((local int *)v)[L];
}

static void set(int2 *v, int component, int word) { (*v)[component] = word; }

kernel void generic_pointers(global int2 *v) {
    local int2 near[32];
    set(get_group_id(0) % 2 ? (int2 *)&near[L / 2] : (int2 *)&v[ID / 2], L % 2, ID + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_group_id(0) % 2)
        v[ID / 2][L % 2] = near[L / 2][L % 2];
}
