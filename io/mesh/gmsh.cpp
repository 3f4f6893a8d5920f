#include "io/mesh/gmsh.hpp"

#include <map>

#include "io/mesh/gmsh_cursor.hpp"
#include "problems/mesh/mesh_cleaning.hpp"

namespace krylite::io {
namespace {

using Number = std::int64_t;

constexpr Number most_items = std::numeric_limits<Index>::max();
constexpr Number most_groups = 256;  ///< of one element
constexpr std::array<Number, 4> simplex_types{15, 1, 2, 4};
constexpr std::array<std::string_view, 4> measure_names{"", "length", "area", "volume"};

std::string type_complaint(Number type) {
    constexpr std::array<std::string_view, 3> solids{"hexahedra", "prisms", "pyramids"};
    const bool is_linear = type == 3 || (type >= 5 && type <= 7);
    const std::string_view shape = !is_linear ? "higher-order elements" : type == 3 ? "quadrangles" : solids[type - 5];
    return fmt::format("{} (element type {}) are not supported; make linear triangles or tetrahedra, with {}", shape,
                       type, is_linear ? "no Recombine" : "Mesh.ElementOrder = 1");
}

class GmshReader {
public:
    explicit GmshReader(InputFile& file) : in_(file), name_(file.name()) {}

    problems::Mesh read() {
        for (std::string_view word = in_.word(); !word.empty(); word = in_.word()) {
            if (version_ == 0 && word != "$MeshFormat" && word != "$Comments")
                throw in_.error("this is no Gmsh mesh of version 2.2 or 4.1, which starts with $MeshFormat");
            if (!word.starts_with('$') || word.size() > 100)
                throw in_.error(fmt::format("expected the start of a section, not {}", in_quotes(word)));
            const std::string end = fmt::format("$End{}", word.substr(1));
            in_.rest_of_line();
            if (!read_section(word)) in_.skip_to(end);
            if (const std::string_view found = in_.word(); found != end) {
                throw in_.error(found.empty() ? "the file is cut short"
                                              : fmt::format("expected {}, not {}", printable(end), in_quotes(found)));
            }
        }
        if (mesh_.dimensions == 0) throw bad_input("{}: the mesh has no lines, triangles or tetrahedra", name_);
        if (const auto& error = degenerate_[mesh_.dimensions]) throw Error(*error);
        problems::merge_repeated_elements(mesh_);  // version 2 lists an element once for each of its groups
        problems::drop_detached(mesh_);
        mesh_.part_of_cell = problems::parts_of(mesh_, problems::cells_at_nodes(mesh_));
        if (mesh_.is_periodic) mesh_.notes.emplace_back("the mesh is periodic, so no equation can be solved on it");
        return std::move(mesh_);
    }

private:
    /// False for a section that we have no use for.
    bool read_section(std::string_view name) {
        in_.is_binary = false;
        if (name == "$MeshFormat") {
            read_format();
        } else if (name == "$PhysicalNames") {
            read_names();
        } else if (name == "$Entities") {
            read_entities();
        } else if (name == "$Nodes") {
            read_nodes();
        } else if (name == "$Elements") {
            read_elements();
        } else if (name == "$Periodic") {
            read_periodic();
        } else if (name == "$PartitionedEntities" || name == "$ParametricNodes") {
            throw in_.error(fmt::format("{} is not supported; save the mesh whole, and not as parametric", name));
        } else {
            return false;
        }
        return true;
    }

    void read_format() {
        const double version = in_.real();
        if (!(version >= 2 && version <= 2.2) && version != 4.1)
            throw in_.error(fmt::format("MSH {} is not supported; save the mesh as version 4.1 or 2.2", version));
        version_ = static_cast<int>(version);
        is_binary_ = in_.in_range("the file type", 1) == 1;
        const Number width = in_.integer();
        in_.rest_of_line();
        in_.is_binary = is_binary_;
        if (is_binary_ && (width != 8 || in_.integer() != 1))
            throw in_.error("these binary numbers have another width or byte order; save the mesh as text");
    }

    /// Version 4 has wider counts and numbers.
    Number tag() { return version_ == 2 ? in_.integer() : in_.integer<std::int64_t>(); }
    Number count(std::string_view what, Number most = most_items) { return in_.in_range<std::int64_t>(what, most); }
    int dimension() { return static_cast<int>(in_.in_range("the dimension", 3)); }

    /// Version 2 has its count as text, and version 4 has its items in blocks.
    Number open_list() {
        if (version_ == 4) in_.is_binary = is_binary_;
        const Number size = count("the count");
        if (version_ == 2 && is_binary_) in_.rest_of_line();
        in_.is_binary = is_binary_;
        for (int i = 0; version_ == 4 && i < 3; ++i) tag();
        return size;
    }

    /// A negative number only turns the element round.
    std::size_t group_index(int d, Number number) {
        if (number < -most_items) throw in_.error("the number of a group is out of range");
        const auto [entry, is_new] = group_index_.try_emplace({d, std::abs(number)}, mesh_.groups.size());
        if (is_new) mesh_.groups.push_back({d, std::abs(number)});
        return entry->second;
    }

    void read_names() {
        for (Number left = count("the number of names"); left > 0; --left) {
            const int d = dimension();
            const std::size_t group = group_index(d, in_.integer());
            std::string_view name = in_.rest_of_line();
            if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
            mesh_.groups[group].name = name;
        }
    }

    void read_entities() {
        in_.is_binary = is_binary_;
        std::array<Number, 4> counts{};
        for (Number& entities : counts) entities = count("the number of entities");
        for (int d = 0; d < 4; ++d) {
            for (Number left = counts[d]; left > 0; --left) {
                std::vector<std::size_t>& groups = groups_of_entity_[{d, in_.integer()}];
                groups.clear();
                for (int i = 0; i < (d == 0 ? 3 : 6); ++i) in_.real();
                for (Number i = count("the number of an entity's groups", most_groups); i > 0; --i)
                    groups.push_back(group_index(d, in_.integer()));
                for (Number i = d == 0 ? 0 : count("the number of an entity's sides"); i > 0; --i) in_.integer();
            }
        }
    }

    /// Only whether there are links matters. Version 2 has this section as text even in a binary file.
    void read_periodic() {
        in_.is_binary = is_binary_ && version_ == 4;
        if (count("the number of periodic links") > 0) mesh_.is_periodic = true;
        in_.skip_to("$EndPeriodic");
    }

    void read_tag() { node_of_tag_.emplace_back(tag(), static_cast<Index>(node_of_tag_.size())); }

    void read_point(int parameters) {
        const problems::Point point{in_.real(), in_.real(), in_.real()};
        if (!std::isfinite(dot(point, point))) throw in_.error("a node's coordinates are not finite");
        if (mesh_.nodes() == most_items) throw in_.error(fmt::format("a mesh may have at most {} nodes", most_items));
        mesh_.points.push_back(point);
        for (int i = 0; i < parameters; ++i) in_.real();
    }

    void read_nodes() {
        if (!mesh_.points.empty()) throw in_.error("the file has a second list of nodes; save one mesh in a file");
        for (Number left = open_list(); left > 0; --left) {
            if (version_ == 2) {
                read_tag();
                read_point(0);
                continue;
            }
            const int d = dimension();
            in_.integer();
            const int parameters = in_.integer() != 0 ? d : 0;
            const Number size = count("the number of nodes");
            for (Number i = 0; i < size; ++i) read_tag();
            for (Number i = 0; i < size; ++i) read_point(parameters);
        }
        std::ranges::sort(node_of_tag_);
        const auto twice = std::ranges::adjacent_find(node_of_tag_, {}, &Tagged::first);
        if (twice != node_of_tag_.end()) throw bad_input("{}: two nodes have the number {}", name_, twice->first);
    }

    Index node(Number element) {
        const Number wanted = tag();
        if (wanted > 0 && wanted <= std::ssize(node_of_tag_) && node_of_tag_[wanted - 1].first == wanted)
            return node_of_tag_[wanted - 1].second;
        const auto found = std::ranges::lower_bound(node_of_tag_, wanted, {}, &Tagged::first);
        if (found != node_of_tag_.end() && found->first == wanted) return found->second;
        throw in_.error(fmt::format("element {} has node {}, which the file does not list", element, wanted));
    }

    int dimension_of_type() {
        const Number type = in_.integer();
        const auto found = std::ranges::find(simplex_types, type);
        if (found == simplex_types.end()) throw in_.error(type_complaint(type));
        return static_cast<int>(found - simplex_types.begin());
    }

    void read_corners(int d, Number element, std::span<const std::size_t> groups) {
        const Index index = mesh_.count(d);
        if (index == most_items) throw in_.error(fmt::format("a mesh may have at most {} elements", most_items));
        for (int corner = 0; corner <= d; ++corner) mesh_.elements[d].push_back(node(element));
        for (const std::size_t group : groups) mesh_.groups[group].members.push_back(index);
        mesh_.dimensions = std::max(mesh_.dimensions, d);
        if (d == 0 || degenerate_[d]) return;
        const problems::Nodes corners = mesh_.element(d, index);
        const double edge = mesh_.longest_edge(corners);
        const double rounding = 1e-15 * std::pow(edge, d - 1) * (100 * edge + length(mesh_.points[corners[0]]));
        if (const double size = mesh_.measure(corners); size > rounding && std::isfinite(size)) return;
        degenerate_[d] = in_.error(fmt::format("element {} at {} is degenerate: it has no {}", element,
                                               text_of(mesh_.points[corners[0]]), measure_names[d]));
    }

    void read_elements_2() {
        for (Number left = open_list(); left > 0;) {
            Number element = is_binary_ ? 0 : tag();
            const int d = dimension_of_type();
            const Number size = is_binary_ ? in_.in_range("the number of elements in a block", left) : 1;
            const Number tags = in_.in_range("the number of tags", most_items);
            for (Number i = 0; i < size; ++i, --left) {
                if (is_binary_) element = tag();
                const Number physical = tags > 0 ? tag() : 0;
                for (Number other = 1; other < tags; ++other) tag();
                const std::size_t group = physical != 0 ? group_index(d, physical) : 0;
                read_corners(d, element, {&group, physical != 0 ? 1U : 0U});
            }
        }
    }

    void read_elements_4() {
        for (Number blocks = open_list(); blocks > 0; --blocks) {
            const std::pair<int, Number> entity{dimension(), in_.integer()};
            const int d = dimension_of_type();
            if (d != entity.first) throw in_.error("these elements have another dimension than their entity");
            const std::vector<std::size_t>& groups = groups_of_entity_[entity];
            for (Number left = count("the number of elements"); left > 0; --left) read_corners(d, tag(), groups);
        }
    }

    void read_elements() {
        if (version_ == 2) {
            read_elements_2();
        } else {
            read_elements_4();
        }
    }

    using Tagged = std::pair<Number, Index>;

    GmshCursor in_;
    std::string name_;
    int version_ = 0;
    bool is_binary_ = false;
    problems::Mesh mesh_;
    std::vector<Tagged> node_of_tag_;
    std::map<std::pair<int, Number>, std::size_t> group_index_;
    std::map<std::pair<int, Number>, std::vector<std::size_t>> groups_of_entity_;
    std::array<std::optional<Error>, 4> degenerate_;  ///< the first of each dimension; only the cells' matters
};

}  // namespace

problems::Mesh read_gmsh(InputFile& file) { return GmshReader(file).read(); }

}  // namespace krylite::io
