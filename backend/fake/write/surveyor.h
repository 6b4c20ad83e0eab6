/* surveyor.h: file reading for the two halves of survey.h. After the first failure every file is absent. */
#pragma once

#include "backend/fake/write/survey.h"

struct surveyor {
	struct pool *pool;
	struct backend *backend;
	struct error *err;
	bool failed;
	char *path; /* of the latest read */
};

/* The trimmed text, or NULL if the file is absent or closed to us. */
PRINTF_LIKE(2) const char *survey_text(struct surveyor *surveyor, const char *path_format, ...);
folder_listing survey_folder(struct surveyor *surveyor, const char *path);
/* These take the text of the latest read, which may be NULL. */
int survey_id(struct surveyor *surveyor, const char *text);
cpuset survey_cpus(struct surveyor *surveyor, const char *text);
