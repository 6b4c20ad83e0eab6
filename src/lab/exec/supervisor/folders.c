/* Listing a faked folder. Its memfd is empty until the first getdents; then it holds the position, and the entries as
 * getdents gives them. */
#include "lab/exec/supervisor/files.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

typedef uint32_t folder_position; /* an offset in the memfd */

enum { LONGEST_ANSWER = 64 * 1024 };

static void put_entry(struct buffer *out, const char *name, ino_t inode, unsigned char type)
{
	struct dirent64 entry = { .d_ino = inode, .d_type = type };
	size_t length = strnlen(name, NAME_MAX);
	memcpy(entry.d_name, name, length);
	entry.d_reclen = (unsigned short)((offsetof(struct dirent64, d_name) + length + 8) / 8 * 8);
	entry.d_off = (off64_t)((uint64_t)FOLDER_POSITION_TAG << 32 | (out->length + entry.d_reclen));
	buffer_add(out, &entry, entry.d_reclen);
}

static void put_real_entries(struct call *call, const char *folder, struct buffer *out)
{
	DIR *stream = opendir(real_path(call, folder));
	if (!stream)
		return;
	for (const struct dirent *entry; (entry = readdir(stream));)
		if (entry->d_name[0] != '.' &&
		    !path_is_faked(call, text_concat(call->pool, folder, "/", entry->d_name)))
			put_entry(out, entry->d_name, entry->d_ino, entry->d_type);
	closedir(stream);
}

static int write_listing(struct call *call, const char *folder, int fd)
{
	struct buffer out = { .pool = call->pool };
	folder_listing listing = { 0 };
	int result = fake_read_folder(call_kernel(call), folder, call->pool, &listing);
	if (result < 0)
		return result;
	buffer_add(&out, &(folder_position){ sizeof(folder_position) }, sizeof(folder_position));
	put_entry(&out, ".", inode_of(call->supervisor, folder), DT_DIR);
	put_entry(&out, "..", inode_of(call->supervisor, ".."), DT_DIR);
	bool is_shared = path_is_shared(call, folder);
	vec_each (entry, &listing) {
		const char *path = text_concat(call->pool, folder, "/", entry->name);
		if (is_shared && !path_is_faked(call, path))
			continue;
		bool is_link = !entry->is_folder && describe(call, path, false).kind == FAKE_LINK;
		put_entry(&out, entry->name, inode_of(call->supervisor, path),
			  entry->is_folder ? DT_DIR : (is_link ? DT_LNK : DT_REG));
	}
	if (is_shared)
		put_real_entries(call, folder, &out);
	return file_write_fd(fd, out.data, out.length);
}

static int open_listing(struct call *call, int fd)
{
	return file_open(call->pool, descriptor_path(call->pool, call->tid, fd), O_RDWR);
}

static int store_position(int listing, folder_position position)
{
	return pwrite(listing, &position, sizeof position, 0) < 0 ? -errno : 0;
}

/* How many of the bytes are whole entries. */
static size_t whole_entries(const char *bytes, size_t length)
{
	size_t end = 0;
	for (uint16_t size; end + offsetof(struct dirent64, d_type) <= length; end += size) {
		memcpy(&size, bytes + end + offsetof(struct dirent64, d_reclen), sizeof size);
		if (size == 0 || end + size > length)
			break;
	}
	return end;
}

long answer_getdents(struct call *call)
{
	const char *folder = faked_descriptor_path(call, (int)call->args[0]);
	if (!folder)
		return NOT_OURS;
	if (describe(call, folder, true).kind == FAKE_FILE)
		return -ENOTDIR;
	int listing = open_listing(call, (int)call->args[0]);
	folder_position position = sizeof position;
	if (listing < 0)
		return listing;
	int result = pread(listing, &position, sizeof position, 0) == 0 ? write_listing(call, folder, listing) : 0;
	if (result < 0)
		return result;
	size_t room = (unsigned)call->args[2] < LONGEST_ANSWER ? (unsigned)call->args[2] : LONGEST_ANSWER;
	char *bytes = pool_resize(call->pool, NULL, room + 1, 1);
	long length = or_errno(pread(listing, bytes, room, position));
	if (length <= 0)
		return length;
	size_t size = whole_entries(bytes, (size_t)length);
	if (size == 0)
		return -EINVAL;
	return call_write(call, call->args[1], bytes, size)
		       ?: store_position(listing, position + (folder_position)size) ?: (long)size;
}

long seek_folder(struct call *call, int fd, uint64_t position)
{
	int listing = open_listing(call, fd);
	if (listing < 0)
		return listing;
	if (position == 0)
		return or_errno(ftruncate(listing, 0));
	return store_position(listing, (folder_position)position) ?: (long)position;
}
