// Orders pages so that neighbours are visited close in time. Pages are merged into clusters, and
// those into larger ones, always across the faces that would cost most to fetch twice. Undoing the
// merges gives an order that is compact at every scale, whatever the size of the cache.
#include <algorithm>
#include <bitset>
#include <cstdint>
#include <numeric>

#include "kernels/gpu/pages.hpp"

namespace seam::detail::gpu {
namespace {

constexpr Index unassigned = 0xffffffff;

/// Two pages with common groups. The weight is the memory sectors that those groups touch: a face
/// across the fastest index has one for each point, the others only a few for each row.
struct Contact {
  Index from;
  Index to;
  float weight;
};

struct Neighbour {
  Index node;
  float weight;
};
using Graph = Lists<Neighbour>;

std::vector<Contact> find_contacts(const Lists<Index>& groups, const Pages& pages) {
  using Sectors = std::bitset<128>;
  struct Open {
    Index to;
    Sectors here;
    Sectors there;
  };
  const Pages sectors(pages.length(), std::max<Index>(4, (pages.length() + 127) / 128));
  // Faces are pairs. Meshes with hardly any, as at order 1, make do with two members of each group.
  const bool pairs_only = groups.items.size() < 4 * groups.size();
  constexpr std::size_t max_open = 32;

  std::vector<Contact> contacts;
  std::vector<Open> open;
  Index from = 0;
  const auto close = [&] {
    for (const Open& o : open) {
      contacts.push_back({from, o.to, static_cast<float>(o.here.count() + o.there.count())});
    }
    open.clear();
  };
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const auto members = groups[g];
    if (members.size() < 2 || (pairs_only && members.size() > 2)) continue;
    if (const Index page = pages.of(members[0]); page != from) {
      close();
      from = page;
    }
    const Index to = pages.of(members[1]);
    if (to == from) continue;
    auto found = std::find_if(open.begin(), open.end(), [&](const Open& o) { return o.to == to; });
    if (found == open.end()) {
      if (open.size() == max_open) continue;
      found = open.insert(open.end(), {to, {}, {}});
    }
    found->here[sectors.of(members[0] - from * pages.length())] = true;
    found->there[sectors.of(members[1] - to * pages.length())] = true;
  }
  close();
  return contacts;
}

/// The share of the weight that lies between pages more than `reach` places apart.
template <class PlaceOf>
double far_share(const std::vector<Contact>& contacts, std::size_t reach, PlaceOf place_of) {
  double far = 0;
  double all = 1;
  for (const Contact& contact : contacts) {
    const Index a = place_of(contact.from);
    const Index b = place_of(contact.to);
    all += contact.weight;
    if (std::max(a, b) - std::min(a, b) > reach) far += contact.weight;
  }
  return far / all;
}

Graph graph_of(const std::vector<Contact>& contacts, Index nodes) {
  return sort_into_lists<Neighbour>(nodes, [&](auto add) {
    for (const Contact& contact : contacts) {
      add(contact.from, Neighbour{contact.to, contact.weight});
      add(contact.to, Neighbour{contact.from, contact.weight});
    }
  });
}

std::vector<Index> breadth_first(const Graph& graph) {
  std::vector<Index> order;
  std::vector<bool> seen(graph.size());
  const auto reach = [&](Index node) {
    if (!seen[node]) order.push_back(node);
    seen[node] = true;
  };
  for (Index seed = 0, next = 0; seed < graph.size(); ++seed) {
    for (reach(seed); next < order.size(); ++next) {
      for (const Neighbour& neighbour : graph[order[next]]) reach(neighbour.node);
    }
  }
  return order;
}

/// The cluster of each node. A node pairs with its heaviest free neighbour, or joins a cluster
/// that it is far more heavily tied to. Going breadth first lines the pairs up with each other.
std::vector<Index> merge_neighbours(const Graph& graph, const std::vector<float>& sizes) {
  constexpr int max_cluster = 3;
  std::vector<Index> cluster_of(graph.size(), unassigned);
  std::vector<int> nodes_in;
  for (const Index node : breadth_first(graph)) {
    if (cluster_of[node] != unassigned) continue;
    Neighbour best{unassigned, 0};
    for (const Neighbour& neighbour : graph[node]) {
      const Index cluster = cluster_of[neighbour.node];
      if (cluster != unassigned && nodes_in[cluster] == max_cluster) continue;
      const float score =
          neighbour.weight / sizes[neighbour.node] * (cluster == unassigned ? 1.0F : 0.5F);
      if (score > best.weight) best = {neighbour.node, score};
    }
    const Index partner = best.node == unassigned ? node : best.node;
    if (cluster_of[partner] == unassigned) {
      cluster_of[partner] = static_cast<Index>(nodes_in.size());
      nodes_in.push_back(1);
    }
    cluster_of[node] = cluster_of[partner];
    if (partner != node) ++nodes_in[cluster_of[node]];
  }
  return cluster_of;
}

Graph contract(const Graph& graph, const Lists<Index>& clusters,
               const std::vector<Index>& cluster_of) {
  Graph coarse;
  std::vector<Index> entry_of(clusters.size(), unassigned);
  for (Index cluster = 0; cluster < clusters.size(); ++cluster) {
    for (const Index node : clusters[cluster]) {
      for (const Neighbour& neighbour : graph[node]) {
        const Index other = cluster_of[neighbour.node];
        if (other == cluster) continue;
        Index& entry = entry_of[other];
        if (entry == unassigned || entry < coarse.offsets.back()) {
          entry = static_cast<Index>(coarse.items.size());
          coarse.items.push_back({other, 0});
        }
        coarse.items[entry].weight += neighbour.weight;
      }
    }
    coarse.end_list();
  }
  return coarse;
}

std::vector<Index> clustered_order(const Graph& graph, const std::vector<float>& sizes) {
  const std::vector<Index> cluster_of = merge_neighbours(graph, sizes);
  const std::size_t count = *std::max_element(cluster_of.begin(), cluster_of.end()) + 1;
  if (10 * count > 9 * graph.size()) return breadth_first(graph);

  const auto clusters = sort_into_lists<Index>(count, [&](auto add) {
    for (Index node = 0; node < graph.size(); ++node) add(cluster_of[node], node);
  });
  std::vector<float> cluster_sizes(count);
  for (Index node = 0; node < graph.size(); ++node) cluster_sizes[cluster_of[node]] += sizes[node];
  const auto coarse_order = clustered_order(contract(graph, clusters, cluster_of), cluster_sizes);
  const auto place_of = inverse(coarse_order);

  // Within a cluster, nodes tied to the clusters just before it come first.
  std::vector<float> pull(graph.size());
  for (Index node = 0; node < graph.size(); ++node) {
    for (const Neighbour& neighbour : graph[node]) {
      const auto ahead =
          std::int64_t{place_of[cluster_of[neighbour.node]]} - place_of[cluster_of[node]];
      if (ahead != 0) pull[node] += neighbour.weight / static_cast<float>(ahead);
    }
  }
  std::vector<Index> order;
  order.reserve(graph.size());
  for (const Index cluster : coarse_order) {
    const auto first =
        order.insert(order.end(), clusters[cluster].begin(), clusters[cluster].end());
    std::sort(first, order.end(), [&](Index a, Index b) { return pull[a] < pull[b]; });
  }
  return order;
}

}  // namespace

std::vector<Index> visiting_order(const Lists<Index>& groups, const Pages& pages,
                                  std::size_t reach) {
  std::vector<Index> as_stored(pages.count());
  std::iota(as_stored.begin(), as_stored.end(), Index{0});
  const std::vector<Contact> contacts = find_contacts(groups, pages);
  if (contacts.empty()) return as_stored;

  // The stored order streams through memory and repeats its tiles, which is worth many misses.
  constexpr double worthwhile = 0.25;
  const std::size_t places = reach / pages.length();
  const double stored_far = far_share(contacts, places, [](Index page) { return page; });
  if (stored_far < worthwhile) return as_stored;

  auto clustered =
      clustered_order(graph_of(contacts, pages.count()), std::vector<float>(pages.count(), 1));
  const auto place_of = inverse(clustered);
  const double far = far_share(contacts, places, [&](Index page) { return place_of[page]; });
  if (far + worthwhile < stored_far) return clustered;
  return as_stored;
}

}  // namespace seam::detail::gpu
