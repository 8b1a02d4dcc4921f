// The cache gives right results whatever state it is in, and never serves stale code.
#include "host/host.h"

#include <sys/resource.h>

static char *folder;

static void use_new_cache(void) {
    setenv("XDG_CACHE_HOME", scratch(current_test), 1);
    folder = text("%s/trefoil", scratch(current_test));
    mark_compiler();
}

static glob_t files(void) {
    glob_t list = {0};
    glob(text("%s/*", folder), 0, NULL, &list);
    return list;
}

#define FOR_EACH_FILE(...)                                                                                   \
    for (glob_t list = files(); list.gl_pathc--;) {                                                          \
        const char *path = list.gl_pathv[list.gl_pathc];                                                     \
        __VA_ARGS__;                                                                                         \
    }

// Computes in a new process, which must or must not need the compiler.
static void compute_anew(int factor, bool cached) {
    EVENTUALLY(find_compiler() == 0);
    EXPECT_SUCCESS(IN_CHILD(set_up_and_compute(factor); EXPECT_EQ(find_compiler() == 0, cached)));
}

static void start_warm(void) {
    use_new_cache();
    compute_anew(2, false);
}

static void expect_heals(void) {
    compute_anew(2, false);
    compute_anew(2, true);
}

TEST(it_is_private) {
    umask(0);
    start_warm();
    struct stat status;
    EXPECT(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700);
    FOR_EACH_FILE(EXPECT(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600));
}

TEST(damaged_entries) {
    start_warm();
    FOR_EACH_FILE(EXPECT(pwrite(open(path, O_WRONLY), "\xcc\xcc\xcc\xcc", 4, 300) == 4));
    expect_heals();
    FOR_EACH_FILE(EXPECT(truncate(path, 10) == 0));
    expect_heals();
    FOR_EACH_FILE(unlink(path); mkfifo(path, 0600));
    expect_heals();
    FOR_EACH_FILE(unlink(path); mkdir(path, 0700));
    expect_heals();
}

TEST(removed_while_in_use) {
    start_warm();
    EXPECT_SUCCESS(IN_CHILD(set_up_and_compute(2); RUN("rm", "-r", folder); compute(3)));
    compute_anew(3, true);
}

TEST(nowhere_to_put_it) {
    use_new_cache();
    write_file(scratch(current_test), "a file in place of the folder");
    compute_anew(2, false);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    compute_anew(2, false);
}

TEST(read_only) {
    start_warm();
    chmod(folder, 0500);
    compute_anew(2, true);
    compute_anew(3, false);
    chmod(folder, 0700);
}

TEST(full) {
    UNLESS_EMULATED("QEMU writes what it shows in /proc to files, which the limit stops");
    use_new_cache();
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    set_up_and_compute(2);
}

static void expect_unused(void) {
    size_t count = files().gl_pathc;
    compute_anew(2, false);
    compute_anew(3, false);
    EXPECT_EQ(files().gl_pathc, count);
}

TEST(writable_by_others) {
    start_warm();
    FOR_EACH_FILE(chmod(path, 0666));
    expect_heals();
    chmod(folder, 0770);
    expect_unused();
}

TEST(owned_by_another_user) {
    start_warm();
    if (chown(folder, geteuid() + 1, -1) == 0)
        expect_unused();
    else
        puts("skipped: only root can give a folder away");
}

static long bytes_stored(void) {
    long total = 0;
    struct stat status;
    FOR_EACH_FILE(total += stat(path, &status) == 0 ? status.st_size : 0);
    return total;
}

TEST(sixteen_processes_fill_it_and_some_are_killed) {
    use_new_cache();
    setenv("TREFOIL_CACHE_MB", "0.0625", 1);
    pid_t children[16];
    for (int i = 0; i < 16; i++)
        children[i] = IN_CHILD(set_up_and_compute(2); compute(3 + i));
    EVENTUALLY(files().gl_pathc > 1);
    for (int i = 0; i < 4; i++)
        kill(children[i], SIGKILL);
    for (int i = 4; i < 16; i++)
        EXPECT_SUCCESS(children[i]);
    compute_anew(100, false);
    compute_anew(100, true);
    EXPECT(bytes_stored() <= 64 << 10);
}

static void expect_factor_from_header(const char *options, int factor) {
    expect_scales(build_kernel(text("#include \"factor.h\"\n%s", scale_source), options), factor);
}

static void define_factor(const char *subfolder, int factor) {
    mkdir(subfolder, 0700);
    char *path = text("%s/factor.h", subfolder);
    write_file(path, text("#define FACTOR %d\n", factor));
    utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0);
}

TEST(a_header_changes) {
    EXPECT(chdir(scratch_folder()) == 0);
    set_up();
    for (int factor = 2; factor < 4; factor++) {
        define_factor("far", factor);
        expect_factor_from_header("-I near -I far", factor);
    }
    define_factor("near", 4);
    expect_factor_from_header("-I near -I far", 4);
    unlink("near/factor.h");
    expect_factor_from_header("-I near -I far", 3);
}

TEST(the_working_directory_changes) {
    set_up();
    for (int factor = 2; factor < 4; factor++) {
        char *directory = scratch(text("directory-%d", factor));
        define_factor(directory, factor);
        EXPECT(chdir(directory) == 0);
        expect_factor_from_header("-I .", factor);
    }
}

TEST(an_option_or_the_cpu_changes) {
    start_warm();
    compute_anew(3, false);
    setenv("TREFOIL_CPU", OLDEST_CPU, 1);
    expect_heals();
}

TEST(trefoil_changes) {
    char *copy = scratch("installation");
    mkdir(copy, 0700);
    EXPECT_EQ(RUN("cp", "-r", BUILD_DIR "/bin", BUILD_DIR "/lib", copy), 0);
    setenv("OCL_ICD_VENDORS", text("%s/lib/libtrefoil.so", copy), 1);
    start_warm();
    compute_anew(2, true);
    write_file(text("%s/lib/trefoil/build-id", copy), "another\n");
    expect_heals();
}

TEST(shell_characters_stay_text) {
    EXPECT(chdir(scratch_folder()) == 0);
    const char *name = "it's $(touch made) `touch made`; & %s";
    setenv("XDG_CACHE_HOME", scratch(name), 1);
    define_factor(name, 2);
    set_up();
    expect_factor_from_header(text("-I \"%s\" -DUNUSED=$(touch,made);", name), 2);
    expect_scales(build_kernel(text("// %s\n%s", name, scale_source), "-DFACTOR=3"), 3);
    EXPECT(access(text("%s/trefoil", name), F_OK) == 0 && access("made", F_OK) != 0);
}
