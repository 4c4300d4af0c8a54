#include "profile/module.h"

#include "base/compiler.h"
#include "profile/cache.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

struct hwc_build_id_text hwc_build_id_text(const struct hwc_build_id *id)
{
    struct hwc_build_id_text hex = {""};
    for (size_t i = 0; i < id->size; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", id->bytes[i]);
    return hex;
}

struct hwc_build_id hwc_build_id_from(const void *bytes, size_t size)
{
    struct hwc_build_id id = {(uint8_t)(size < HWC_BUILD_ID_MAX ? size : HWC_BUILD_ID_MAX)};
    memcpy(id.bytes, bytes, id.size);
    return id;
}

struct hwc_build_id hwc_build_id_of(Elf *elf)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return size > 0 ? hwc_build_id_from(bytes, (size_t)size) : (struct hwc_build_id){0};
}

struct hwc_module hwc_module_of(const struct hwc_mmap2_record *record)
{
    struct hwc_module module = {0};
    if (record->header.misc & HWC_MISC_MMAP_BUILD_ID)
        module.build_id = hwc_build_id_from(record->build_id.bytes, record->build_id.size);
    else
        module.inode = record->inode;
    return module;
}

enum hwc_module_kind hwc_module_kind_of(const char *path, uint64_t start)
{
    static const char *const nameless[] = {"//", "/dev/zero", "/anon_hugepage", "/SYSV"};
    /* A 32-bit process has another vDSO than ours. */
    if (strcmp(path, "[vdso]") == 0 && start > UINT32_MAX)
        return HWC_MODULE_VDSO;
    for (size_t i = 0; i < HWC_LENGTH(nameless); i++)
        if (strncmp(path, nameless[i], strlen(nameless[i])) == 0)
            return HWC_MODULE_ANONYMOUS;
    return *path == '/' ? HWC_MODULE_FILE : HWC_MODULE_ANONYMOUS;
}

/* Sizes are left out, since older recorders pad short ids with zeros. */
static bool has_build_id(Elf *elf, const struct hwc_build_id *wanted)
{
    struct hwc_build_id id = hwc_build_id_of(elf);
    return memcmp(id.bytes, wanted->bytes, sizeof id.bytes) == 0;
}

/* Devices are left out: on overlays and btrfs, stat gives other numbers than mappings have. */
static bool has_inode(const struct stat *file, const struct hwc_module *module)
{
    if (module->inode.number && module->inode.number != file->st_ino)
        return false;
    if (hwc_inode_is_stamped(&module->inode))
        return module->inode.generation == hwc_stamp(file->st_mtim);
    /* cp -p keeps the inode and sets back its time of modification, but not that of change. */
    time_t changed = module->inode.number ? file->st_ctime : file->st_mtime;
    return !module->recorded_at || changed <= module->recorded_at;
}

static bool is_what_ran(const struct hwc_module *module, Elf *elf, const struct stat *file)
{
    return module->build_id.size ? has_build_id(elf, &module->build_id) : has_inode(file, module);
}

static enum hwc_module_state open_file(struct hwc_module *module, const char *path, bool is_copy)
{
    /* Merely opening a pipe or a device has effects. */
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
        return HWC_MODULE_MISSING;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return HWC_MODULE_MISSING;

    /* What is being recorded may overwrite its binaries, and a mapping would then fault. */
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, module->recorded_at ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
    enum hwc_module_state state = HWC_MODULE_OPEN;
    if (elf_kind(elf) != ELF_K_ELF)
        state = HWC_MODULE_MISSING;
    else if ((module->build_id.size || !is_copy) && !is_what_ran(module, elf, &file))
        state = HWC_MODULE_CHANGED;

    char *found_at = state == HWC_MODULE_OPEN ? strdup(path) : NULL;
    if (!found_at) {
        elf_end(elf);
        close(fd);
        return state == HWC_MODULE_OPEN ? HWC_MODULE_MISSING : state;
    }
    /* A recording may name more modules than there are descriptors. */
    if (module->recorded_at && elf_cntl(elf, ELF_C_FDREAD) == 0) {
        close(fd);
        fd = -1;
    }
    module->elf = elf;
    module->fd = fd;
    module->found_at = found_at;
    return module->state = HWC_MODULE_OPEN;
}

enum hwc_module_state hwc_module_try(struct hwc_module *module, const char *path)
{
    return open_file(module, path, false);
}

static enum hwc_module_state open_path_or_copy(struct hwc_module *module)
{
    enum hwc_module_state state = hwc_module_try(module, module->path);
    if (state == HWC_MODULE_OPEN)
        return state;
    HWC_AUTO_FREE char *copy = hwc_cache_path(module);
    return copy && open_file(module, copy, true) == HWC_MODULE_OPEN ? HWC_MODULE_OPEN : state;
}

/* Every 64-bit process has the same one, and its section headers come last. */
static enum hwc_module_state open_own_vdso(struct hwc_module *module)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    if (!size || !(module->image = malloc(size)))
        return HWC_MODULE_MISSING;
    elf_version(EV_CURRENT);
    module->fd = -1;
    module->elf = elf_memory(memcpy(module->image, header, size), size);
    if (module->elf && (!module->build_id.size || has_build_id(module->elf, &module->build_id)))
        return HWC_MODULE_OPEN;
    hwc_module_close(module);
    return HWC_MODULE_CHANGED;
}

Elf *hwc_module_elf(struct hwc_module *module)
{
    if (module->state == HWC_MODULE_UNTRIED)
        module->state = module->kind == HWC_MODULE_FILE   ? open_path_or_copy(module)
                        : module->kind == HWC_MODULE_VDSO ? open_own_vdso(module)
                                                          : HWC_MODULE_MISSING;
    return module->elf;
}

void hwc_module_identify(struct hwc_module *module)
{
    struct stat file;
    module->build_id = hwc_build_id_of(module->elf);
    if (!module->build_id.size && module->found_at && fstat(module->fd, &file) == 0)
        module->inode.generation = hwc_stamp(file.st_mtim);
}

bool hwc_module_is_overwritten(const struct hwc_module *module)
{
    struct stat file;
    Elf *afresh = elf_begin(module->fd, ELF_C_READ, NULL);
    bool is_same = afresh && fstat(module->fd, &file) == 0 && is_what_ran(module, afresh, &file);
    elf_end(afresh);
    return !is_same;
}

void hwc_module_close(struct hwc_module *module)
{
    elf_end(module->elf);
    if (module->found_at && module->fd >= 0)
        close(module->fd);
    free(module->found_at);
    free(module->image);
    module->elf = NULL;
    module->found_at = module->image = NULL;
    module->state = HWC_MODULE_UNTRIED;
}

Elf_Scn *hwc_elf_section(Elf *elf, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *its =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (its && strcmp(its, name) == 0)
            return section;
    }
    return NULL;
}

bool hwc_module_address(struct hwc_module *module, uint64_t offset, uint64_t *address)
{
    Elf *elf = hwc_module_elf(module);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}
