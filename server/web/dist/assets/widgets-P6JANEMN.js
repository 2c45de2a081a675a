import{a,b,c,d}from"./chunk-QLFNYY2L.js";import"./chunk-VJNSVPLM.js";import"./chunk-IB3OMPMT.js";export{d as ArenaWidgetElement,a as ArenaWidgetsElement,b as registerRenderer,c as renderForm};
