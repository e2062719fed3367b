from SCons.Script import DefaultEnvironment

env = DefaultEnvironment()
for tool in ("gcc", "g++"):
    env.Tool(tool)
env.Append(CXXFLAGS=["-std=gnu++17"])  # As a board's platform does.
env.Default(env.BuildProgram())
