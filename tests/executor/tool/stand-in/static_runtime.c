/* Takes the place of a CUDA runtime that was linked statically. Before any other constructor, it overwrites the
   start of each of that copy's functions with a jump to ours. The file's symbol table shows where they are. */
#include "stand_in.h"

#ifdef __x86_64__

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, FUNCTION_ALIGNMENT = 16 };

struct __attribute__((packed)) jump {
    u8 load_r11[2];
    void *destination;
    u8 jump_to_r11[3];
};

struct __attribute__((packed)) jump_with_argument {
    u8 load_rdi[2];
    const char *argument;
    struct jump jump;
};

static struct jump jump_to(void *destination) {
    return (struct jump){{0x49, 0xbb}, destination, {0x41, 0xff, 0xe3}};
}

static void overwrite(u64 address, const void *code, size_t size) {
    u64 first_page = address & -(u64)PAGE, length = address + size - first_page;
    if (mprotect((void *)first_page, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        give_up("cannot replace the static CUDA runtime: link the program with --cudart=shared");
    memcpy((void *)address, code, size);
    mprotect((void *)first_page, length, PROT_READ | PROT_EXEC);
}

static void refuse_unknown_call(const char *name) {
    give_up("the stand-in runtime does not know %s", name);
}

static bool is_runtime_call(const char *name) {
    const char *start = strncmp(name, "__", 2) == 0 ? name + 2 : name;
    return strncmp(start, "cuda", 4) == 0 && start[4] >= 'A' && start[4] <= 'Z' && !strchr(name, '.');
}

/* An unknown name with underscores is one of the stubs that nvcc writes, and stays. */
static void redirect(u64 address, const Elf64_Sym *symbol, const char *name) {
    void *ours = dlsym(RTLD_DEFAULT, name);
    u64 room = ((address + symbol->st_size + FUNCTION_ALIGNMENT - 1) & -(u64)FUNCTION_ALIGNMENT) - address;
    const struct jump known = jump_to(ours);
    const struct jump_with_argument unknown = {{0x48, 0xbf}, name, jump_to(refuse_unknown_call)};
    if (ours && room >= sizeof known)
        overwrite(address, &known, sizeof known);
    else if (name[0] != '_' && room >= sizeof unknown)
        overwrite(address, &unknown, sizeof unknown);
}

/* Returns whether the file has the runtime. Its names are then needed for as long as the program runs. */
static bool redirect_all(u64 base, const u8 *file, const Elf64_Shdr *table, const Elf64_Shdr *strings) {
    const Elf64_Sym *first = (const Elf64_Sym *)(file + table->sh_offset), *end = first + table->sh_size / sizeof *first;
    const char *names = (const char *)file + strings->sh_offset;
    const char landmark[] = "\0cudaGetExportTable";
    if (!memmem(names, strings->sh_size, landmark, sizeof landmark))
        return false;
    for (const Elf64_Sym *symbol = first; symbol < end; symbol++) {
        /* The program's own functions may have such names too, but only CUDA's are hidden from other files. */
        bool is_hidden = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL || ELF64_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN;
        if (is_hidden && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && is_runtime_call(names + symbol->st_name))
            redirect(base + symbol->st_value, symbol, names + symbol->st_name);
    }
    dlerror();
    return true;
}

static int examine_file(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    int descriptor = open(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    struct stat facts;
    u8 *file = fstat(descriptor, &facts) == 0 ? mmap(NULL, facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (file == MAP_FAILED)
        return 0;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
        if (section->sh_type == SHT_SYMTAB && redirect_all(object->dlpi_addr, file, section, &sections[section->sh_link]))
            return 0;
    munmap(file, facts.st_size);
    return 0;
}

/* The library is linked with -z initfirst. */
__attribute__((constructor)) static void replace_static_runtimes(void) {
    dl_iterate_phdr(examine_file, NULL);
}

#endif
