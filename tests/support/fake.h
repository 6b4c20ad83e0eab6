/* fake.h: a fake kernel for a test, from the text of a fixture. Both live in test_pool(). */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "support/test.h"

/* The line "pmulab: 1" may be left out. A fault in the text fails the test. */
const struct fixture *test_fixture(const char *fixture_yaml);
struct backend *test_fake(const char *fixture_yaml);
