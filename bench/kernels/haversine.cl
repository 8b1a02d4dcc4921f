// The angle between each point on a sphere and one more.
kernel void haversine(global double *angle, global const double *latitude, global const double *longitude,
                      double latitude0, double longitude0) {
    int i = get_global_id(0);
    double north = sin((latitude[i] - latitude0) / 2), east = sin((longitude[i] - longitude0) / 2);
    angle[i] = 2 * asin(sqrt(north * north + cos(latitude[i]) * cos(latitude0) * east * east));
}
