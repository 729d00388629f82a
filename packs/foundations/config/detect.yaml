# yaml-language-server: $schema=../../../schemas/detect.json
# Rules only: this pack needs no program, and brings no gate, because it knows no build command.
version: 1
