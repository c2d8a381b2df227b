#include <charconv>

#include "mesh/output.hpp"
#include "mesh/writers.hpp"

namespace seam::test {
namespace {

class GmshWriter {
 public:
  GmshWriter(const Grid& grid, const GmshStyle& style)
      : grid_(grid), style_(style), modern_(style.version == 4), out_{style.big_endian} {}

  std::string write() {
    out_.bytes = std::string("$MeshFormat\n") + (modern_ ? "4.1 " : "2.2 ") +
                 (style_.binary ? "1 " : "0 ") + std::to_string(style_.size_bytes) + "\n";
    binary_ = style_.binary;
    if (binary_) integer(1);
    end("MeshFormat");
    nodes();
    elements();
    if (grid_.periodic != std::array<bool, 3>{}) links();
    return out_.bytes;
  }

 private:
  struct Block {
    int dimension, entity, type;
    std::vector<std::vector<GridNode>> elements;
  };

  template <class T>
  void put(T value) {
    if (binary_) return out_.put(value);
    std::array<char, 32> digits{};
    if (out_.bytes.back() != '\n') out_.bytes += ' ';
    out_.bytes.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  }
  void integer(std::integral auto value) { put(static_cast<std::int32_t>(value)); }
  void size(std::integral auto value) {
    modern_&& style_.size_bytes == 8 ? put(static_cast<std::int64_t>(value)) : integer(value);
  }
  void tag(GridNode node) { size(grid_.number(node, false) * style_.tag_step); }
  void line() { out_.bytes += binary_ ? "" : "\n"; }

  void begin(const char* name, std::size_t blocks, std::size_t count) {
    out_.bytes.append("$").append(name).append("\n");
    if (modern_) {
      for (const std::size_t number : {blocks, count, std::size_t{1}, count}) size(number);
      line();
    } else {
      out_.bytes += std::to_string(count) + "\n";
    }
  }
  void end(const char* name) {
    out_.bytes.append(binary_ ? "\n$End" : "$End").append(name).append("\n");
  }

  void block_header(int dimension, int entity, int kind, std::size_t count) {
    for (const int number : {dimension, entity, kind}) integer(number);
    size(count);
    line();
  }

  void nodes() {
    std::vector<GridNode> all = grid_.nodes();
    std::reverse(all.begin(), all.end());
    begin("Nodes", 1, all.size());
    if (modern_) {
      block_header(grid_.dimension(), 1, 0, all.size());
      for (const GridNode node : all) {
        tag(node);
        line();
      }
    }
    for (const GridNode node : all) {
      if (!modern_) tag(node);
      for (const double x : grid_.place(node)) put(x);
      line();
    }
    end("Nodes");
  }

  void elements() {
    const int dimension = grid_.dimension();
    std::vector<Block> blocks{{0, 1, 15, {{GridNode{}}}},
                              {dimension, 1, dimension == 3 ? 5 : 3, {}}};
    for (const auto& cell : grid_.cells)
      blocks[1].elements.emplace_back(cell.begin(), cell.begin() + grid_.corners());
    std::size_t count = 1 + grid_.cells.size();
    for (int wall = 0; style_.boundary && wall < 2 * dimension; ++wall) {
      blocks.push_back({dimension - 1, 1 + wall, dimension == 3 ? 3 : 1, {}});
      for (const GridFace face : grid_.wall(wall / 2, wall % 2))
        blocks.back().elements.push_back(grid_.nodes_of(face));
      count += blocks.back().elements.size();
    }

    begin("Elements", blocks.size(), count);
    int number = 0;
    for (const Block& block : blocks) {
      if (modern_) block_header(block.dimension, block.entity, block.type, block.elements.size());
      if (!modern_ && binary_) {
        integer(block.type);
        integer(block.elements.size());
        integer(2);
      }
      for (const std::vector<GridNode>& corners : block.elements) {
        size(++number);
        if (!modern_ && !binary_) {
          integer(block.type);
          integer(2);
        }
        if (!modern_) {
          integer(99);
          integer(block.entity);
        }
        for (std::size_t c = 0; c < corners.size(); ++c) tag(corners[cyclic_corners[c]]);
        line();
      }
    }
    end("Elements");
  }

  /// The link of a wall, or with `rim` that of the curves around it.
  void link(int axis, bool rim) {
    for (const int number : {grid_.dimension() - (rim ? 2 : 1), 2 * axis + 2, 2 * axis + 1})
      integer(number);
    line();
    if (modern_) size(style_.affine ? 16 : 0);
    if (style_.affine) {
      if (!modern_) out_.bytes += "Affine";
      GridNode far{};
      far[axis] = grid_.extents[axis];
      for (int k = 0; k < 16; ++k) {
        put(k % 5 == 0 ? 1.0 : k % 4 == 3 ? grid_.place(far)[k / 4] - grid_.place({})[k / 4] : 0.0);
      }
    }
    if (modern_ || style_.affine) line();

    std::vector<GridNode> masters = grid_.nodes();
    std::erase_if(masters, [&](GridNode node) {
      bool on_rim = false;
      for (int a = 0; a < grid_.dimension(); ++a)
        on_rim |= a != axis && node[a] % grid_.extents[a] == 0;
      if (node[axis] != 0) return true;
      return rim ? !on_rim
                 : style_.pairs == GmshStyle::none || (style_.pairs == GmshStyle::inner && on_rim);
    });
    size(masters.size());
    line();
    for (const GridNode master : masters) {
      GridNode copy = master;
      copy[axis] = grid_.extents[axis];
      tag(copy);
      tag(master);
      line();
    }
  }

  void links() {
    out_.bytes += "$Periodic\n";
    binary_ &= modern_;
    size(2 * std::count(grid_.periodic.begin(), grid_.periodic.end(), true));
    line();
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.periodic[axis]) {
        link(axis, true);
        link(axis, false);
      }
    }
    end("Periodic");
  }

  const Grid& grid_;
  GmshStyle style_;
  bool modern_;
  bool binary_ = false;
  Output out_;
};

}  // namespace

std::string gmsh_file(const Grid& grid, const GmshStyle& style) {
  return GmshWriter(grid, style).write();
}

}  // namespace seam::test
