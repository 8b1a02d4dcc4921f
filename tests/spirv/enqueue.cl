// The kernel writes a pipe, and enqueues work-items that wait for a user event.
kernel void test(global int *out, write_only pipe int2 to, read_only pipe int2 from) {
    int2 packet = (int2)(5, 6);
    reserve_id_t id = work_group_reserve_write_pipe(to, 1);
    out[0] = is_valid_reserve_id(id) + write_pipe(to, id, 0, &packet);
    work_group_commit_write_pipe(to, id);
    out[1] = get_pipe_num_packets(from) + 10 * get_pipe_max_packets(to);
    packet = 0;
    read_pipe(from, &packet);

    long8 captured = packet.y;
    size_t global_size[] = {2, 2}, local_size[] = {2, 1};
    clk_event_t start = create_user_event(), done;
    void (^child)(local void *) = ^(local void *scratch) {
      local int *mine = (local int *)scratch + get_local_id(0);
      *mine = captured.s7;
      out[4 + get_global_linear_id()] = *mine + 10 * get_group_id(1);
    };
    out[2] = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL,
                            ndrange_2D(global_size, local_size), 1, &start, &done, child, 16u);
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), 1, &done, NULL, ^{
      out[3] = out[7] + 1;
    });
    set_user_event_status(start, CL_COMPLETE);
    release_event(start);
    release_event(done);
}
