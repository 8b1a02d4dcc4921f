typedef struct {
    float x, y, z;
    float vx, vy, vz;
} Particle;

kernel void particles(global Particle *next, global const Particle *now, float dt) {
    size_t i = get_global_id(0);
    Particle p = now[i];
    p.vy -= 9.8f * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    next[i] = p;
}
