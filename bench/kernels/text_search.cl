kernel void text_search(global uchar *matches, global const uchar *text, int n, constant uchar *pattern,
                        int length) {
    int i = get_global_id(0);
    if (i > n - length)
        return;
    int k = 0;
    while (k < length && text[i + k] == pattern[k])
        k++;
    matches[i] = k == length;
}
