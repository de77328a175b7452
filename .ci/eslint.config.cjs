// Undefined names are left to the type checker, which knows the browser's and the page's own.
module.exports = [require("@eslint/js").configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error" } }];
