"""EQ and SQ over typed inputs. Values are never enumerated: only the cells between the tests are."""
