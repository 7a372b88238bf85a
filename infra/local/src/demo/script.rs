//! The demo's words. Its members are named after teas.

pub const SECTIONS: [(&str, &str); 3] =
    [("tea", "品茶 Tea"), ("city", "城市 City"), ("making", "动手 Making")];

pub const MEMBERS: [(&str, &str); 8] = [
    ("longjing", "龙井"),
    ("assam", "Assam"),
    ("puer", "普洱"),
    ("earl-grey", "Earl Grey"),
    ("oolong", "乌龙"),
    ("chai", "Chai"),
    ("jasmine", "茉莉"),
    ("rooibos", "Rooibos"),
];

/// A section, a title, a text, a comment on it and the author's reply.
pub const THREADS: [[&str; 5]; 12] = [
    [
        "tea",
        "绿茶用多少度的水？",
        "开水一冲就发苦。试了 **80 度**，甜了很多。",
        "我一般把开水倒进公道杯，等一分钟再泡。",
        "这个办法好，连温度计都省了。",
    ],
    [
        "making",
        "A shelf from one plank",
        "Two cuts, eight screws, and it holds *forty* jars.",
        "Does it sag in the middle?",
        "It did, until I added a third bracket.",
    ],
    [
        "city",
        "江边的夜跑路线",
        "从老桥到码头来回五公里，全程有路灯。",
        "周末人多吗？",
        "七点以后就很空了。",
    ],
    [
        "tea",
        "Cold brew overnight",
        "Ten grams, one litre, eight hours in the fridge. No bitterness at all.",
        "Does it work with black tea?",
        "Yes, but give it twelve hours.",
    ],
    [
        "making",
        "给旧台灯换开关",
        "步骤很简单：\n\n1. 先拔插头\n2. 拍下原来的接线\n3. 照着接回去",
        "第二步救过我好几次。",
        "我也是吃过亏才记住的。",
    ],
    [
        "city",
        "The night market has moved",
        "It is behind the bus station now, and the dumpling stall came along.",
        "Is there anywhere to lock a bike?",
        "There is a rack by the east gate.",
    ],
    [
        "tea",
        "盖碗总是烫手",
        "有什么诀窍吗？已经摔了一个盖子 😅",
        "水别倒太满，手指只碰碗沿。",
        "试了一下，果然不烫了。",
    ],
    [
        "making",
        "Mending a cracked cup",
        "Lacquer and brass powder. It took three weeks to cure.",
        "Would you drink from it?",
        "It holds pencils now.",
    ],
    [
        "city",
        "图书馆延长开放了",
        "从这周起开到晚上十点，三楼靠窗的位子最安静。",
        "需要预约吗？",
        "不用，刷卡就能进。",
    ],
    [
        "tea",
        "Milk first or last?",
        "I poured both ways and could not tell them apart. 有人喝得出区别吗？",
        "Last, so that I can judge the colour.",
        "That is the first good reason I have heard.",
    ],
    [
        "making",
        "阳台上种薄荷",
        "一根枝条插在水里，十天就生根了。",
        "记得单独种一盆，它长得太快。",
        "晚了，已经占了半个花箱。",
    ],
    [
        "city",
        "Where do you read on a rainy day?",
        "Looking for a big window and nobody hurrying me.",
        "The ferry terminal, upstairs.",
        "I never knew it had an upstairs.",
    ],
];
