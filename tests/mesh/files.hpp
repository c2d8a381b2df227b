// Scratch files, and the public meshes that SEAM_TEST_DATA points to.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace seam::test {

inline std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

/// A folder that lasts as long as the object.
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "seam-test-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Returns the path.
  std::string write(const std::string& name, const std::string& contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

 private:
  std::string folder_;
};

/// A row of meshes/expected.tsv.
struct PublicMesh {
  std::string path;
  int dimension = 0;
  std::uint64_t elements = 0, vertices = 0, edges = 0, faces = 0;
  std::map<int, std::uint64_t> unique_points;  ///< By order.
  std::uint64_t max_multiplicity = 0;
};

inline constexpr const char* no_public_meshes = "SEAM_TEST_DATA has no meshes/expected.tsv";

inline std::vector<PublicMesh> public_meshes() {
  const char* const data = std::getenv("SEAM_TEST_DATA");
  if (data == nullptr) return {};
  const std::string folder = std::string(data) + "/meshes/";
  std::ifstream table(folder + "expected.tsv");
  std::vector<PublicMesh> rows;
  std::string rest, name;
  while (std::getline(table, rest) && table >> name) {
    PublicMesh& row = rows.emplace_back();
    row.path = folder + name;
    table >> row.dimension >> row.elements >> row.vertices >> row.edges >> row.faces >>
        row.unique_points[1] >> row.unique_points[3] >> row.unique_points[7] >>
        row.max_multiplicity;
  }
  return rows;
}

}  // namespace seam::test
