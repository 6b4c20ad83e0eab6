#include "backend/fake/preload/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Linux follows as many interpreters. */
enum { SCRIPT_DEPTH = 5 };

/* The linker's name for the head of the program or library that this file is part of. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static bool is_runnable(const char *path, struct stat *status)
{
	return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[PATH_MAX])
{
	struct stat status;
	if (strchr(name, '/'))
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && stat(path, &status) == 0;
	const char *folder = getenv("PATH");
	for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
		int length = (int)strcspn(folder, ":");
		if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, folder, length ? "" : ".", name) < PATH_MAX &&
		    is_runnable(path, &status))
			return true;
		folder += length;
		if (*folder == '\0')
			return false;
	}
}

static bool names_a_loader(int fd, const Elf64_Ehdr *header)
{
	Elf64_Phdr segment;
	for (size_t i = 0; i < header->e_phnum; i++)
		if (pread(fd, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) ==
			    sizeof segment &&
		    segment.p_type == PT_INTERP)
			return true;
	return false;
}

static const char *elf_obstacle(const char *path, int fd, const Elf64_Ehdr *header)
{
	if (header->e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] || header->e_machine != own_header.e_machine)
		return "is built for another architecture";
	bool is_loader = strncmp(basename(path), "ld-linux", 8) == 0 || strcmp(basename(path), "ld.so") == 0;
	return is_loader || names_a_loader(fd, header) ? NULL : "is linked statically";
}

static const char *privilege_obstacle(const char *path, mode_t mode)
{
	if (mode & S_ISUID)
		return "is set-uid";
	if ((mode & S_ISGID) && (mode & S_IXGRP))
		return "is set-gid";
	return getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities" : NULL;
}

static const char *obstacle_within(const char *path, int depth)
{
	struct stat status;
	if (depth > SCRIPT_DEPTH || !is_runnable(path, &status))
		return NULL;
	const char *obstacle = privilege_obstacle(path, status.st_mode);
	if (obstacle)
		return obstacle;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return errno == EACCES ? "cannot be read, and may be linked statically" : NULL;
	union {
		char text[257];
		Elf64_Ehdr elf;
	} head = { 0 };
	if (read(fd, head.text, sizeof head.text - 1) > 0 && memcmp(head.text, ELFMAG, SELFMAG) == 0)
		obstacle = elf_obstacle(path, fd, &head.elf);
	close(fd);
	if (strncmp(head.text, "#!", 2) != 0)
		return obstacle;
	char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
	interpreter[strcspn(interpreter, " \t\n")] = '\0';
	return obstacle_within(interpreter, depth + 1) ? "has an interpreter that is static or set-uid" : NULL;
}

const char *program_obstacle(const char *path)
{
	return obstacle_within(path, 0);
}
