#pragma once

#include <stdexcept>

namespace vecprop {

/// Base of all that vecprop throws. The text gives the bad value, its place and the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option or argument is wrong, whatever the data.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Rows or a model cannot be used as they are, or a file cannot be read or written.
class DataError : public Error {
 public:
  using Error::Error;
};

/// Training blew up. The text names the epoch.
class DivergenceError : public Error {
 public:
  using Error::Error;
};

}  // namespace vecprop
