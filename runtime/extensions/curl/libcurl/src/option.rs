//! The type of each option. Its ten thousands tell most types, but not what a pointer points to.

/// The options that `curl.h` marks `STRINGPOINT`, less 10,000.
const TEXTS: &[i64] = &[
    2, 4, 5, 6, 7, 16, 17, 18, 22, 25, 26, 31, 36, 62, 63, 65, 76, 77, 82, 83, 86, 87, 88, 89, 97, 102, 118, 134, 135,
    147, 152, 153, 162, 169, 170, 173, 174, 175, 176, 177, 179, 183, 186, 190, 191, 192, 204, 205, 206, 211, 217, 220,
    221, 222, 223, 224, 230, 231, 235, 236, 238, 246, 247, 251, 252, 253, 254, 255, 256, 257, 258, 259, 260, 262, 263,
    264, 266, 276, 277, 279, 287, 289, 296, 298, 300, 305, 311, 318, 319, 328,
];
/// Those that it marks `SLISTPOINT`.
const LISTS: &[i64] = &[23, 28, 39, 70, 93, 104, 187, 203, 228, 243];

#[derive(Clone, Copy, PartialEq)]
pub enum OptionType {
    Integer,
    Text,
    List,
    Blob,
}

impl OptionType {
    /// `None` for an option that takes a pointer of another kind. libcurl itself refuses an unknown one.
    pub fn of(option: i64) -> Option<OptionType> {
        match (option / 10_000, option % 10_000) {
            (0 | 3, 1..) => Some(OptionType::Integer),
            (1, number) if TEXTS.contains(&number) => Some(OptionType::Text),
            (1, number) if LISTS.contains(&number) => Some(OptionType::List),
            (4, _) => Some(OptionType::Blob),
            _ => None,
        }
    }
}
