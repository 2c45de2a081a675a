package model

// FromEnvWith lets tests see requests to hosted endpoints without dialling them.
var FromEnvWith = fromEnv

// FirstAvailableWith is the same for FirstAvailable.
var FirstAvailableWith = firstAvailable
