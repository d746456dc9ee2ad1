#pragma once

#include "vecprop/train.hpp"

namespace vecprop {

class Archive;

/// What the training loop gives back.
struct Outcome : Run {
  Network network;
};

void visit(Archive& archive, Epoch& epoch);
/// The network must have its shape and precision already.
void visit(Archive& archive, Outcome& outcome);

}  // namespace vecprop
