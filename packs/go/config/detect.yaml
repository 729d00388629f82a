# yaml-language-server: $schema=../../../schemas/detect.json
version: 1
prerequisites: [go]
