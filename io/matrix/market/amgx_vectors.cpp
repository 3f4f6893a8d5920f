#include "io/matrix/market/amgx_vectors.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::io {

template <class T>
AmgxVectors<T> read_amgx_vectors(LineReader& lines, const MarketHeader& header) {
    const AmgxHeader& amgx = header.amgx;
    const std::size_t rows = header.rows;
    const std::size_t diagonal = amgx.diagonal ? rows * amgx.block_size : 0;
    const std::size_t vectors = int(amgx.rhs) + int(amgx.solution);
    const std::size_t expected = (diagonal + vectors * rows) * (is_std_complex<T> ? 2 : 1);

    std::vector<double> numbers;
    while (const std::optional<std::string_view> line = lines.next()) {
        for (const std::string_view word : split(line->substr(0, line->find('%')), " \t")) {
            numbers.push_back(lines.value(word));
        }
        if (numbers.size() > expected + vectors)
            throw lines.error("there are more numbers than AmgX's header declares");
    }
    // AmgX writes its length before each vector, and other programs leave it out.
    const bool has_lengths = numbers.size() == expected + vectors;
    const bool lacks_one_value = !has_lengths && vectors == 1 && rows > 1 && numbers.size() == expected &&
                                 numbers[expected - rows * (is_std_complex<T> ? 2 : 1)] == static_cast<double>(rows);
    if (lacks_one_value) {
        throw lines.error(
            "the vector starts with its length, and is then one number short; if that is its first value, "
            "put a line with the length before it");
    }
    if (!has_lengths && numbers.size() != expected) {
        throw lines.error(fmt::format("AmgX's header declares {} numbers after the entries, but {} follow", expected,
                                      numbers.size()));
    }

    std::size_t taken = 0;
    const auto next = [&] { return numbers[taken++]; };
    const auto next_vector = [&] {
        if (has_lengths && next() != static_cast<double>(rows)) {
            throw lines.error(fmt::format("the vectors after the entries do not have the matrix's {} rows", rows));
        }
        Dense<T> vector{header.rows, 1, std::vector<T>(rows)};
        for (T& value : vector.value) value = value_from<T>(next);
        return vector;
    };
    AmgxVectors<T> found;
    for (std::size_t k = 0; k < diagonal; ++k) {
        const auto row = static_cast<Index>(k / amgx.block_size);
        found.diagonal.add(row, row - row % amgx.block_size + static_cast<Index>(k % amgx.block_size),
                           value_from<T>(next));
    }
    if (amgx.rhs) found.rhs = next_vector();
    if (amgx.solution) found.guess = next_vector();
    return found;
}

template AmgxVectors<double> read_amgx_vectors(LineReader&, const MarketHeader&);
template AmgxVectors<ComplexDouble> read_amgx_vectors(LineReader&, const MarketHeader&);

}  // namespace krylite::io
